"""The largest file that is read."""

from diabcore.errors import InputError

MEGABYTES = 300
UNPACKED_MEGABYTES = 1_000
ROWS = 2_000_000
COLUMNS = 2_000
CELLS = 50_000_000
LEVELS = 1_000


def check_size(size: int) -> None:
    if size > MEGABYTES * 2**20:
        raise InputError(f"The file is larger than the limit of {MEGABYTES} MB.")


def check_unpacked(size: int, megabytes: int) -> None:
    if size > megabytes * 2**20:
        raise InputError(f"The file unpacks to more than the limit of {megabytes:,} MB.")


def check_shape(rows: int, columns: int) -> None:
    sizes = {"rows": (rows, ROWS), "columns": (columns, COLUMNS), "cells": (rows * columns, CELLS)}
    for noun, (size, limit) in sizes.items():
        if size > limit:
            raise InputError(
                f"The table has more than the limit of {limit:,} {noun}. Export only the part that you need."
            )
