import socket

from pages.shell.launch import network_names


def test_a_class_is_given_the_numbers_that_other_machines_can_reach(monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "laptop")
    monkeypatch.setattr(socket, "gethostbyname_ex", lambda name: (name, [], ["127.0.1.1", "192.168.1.5"]))
    assert network_names("0.0.0.0") == ["192.168.1.5", "laptop"]
    assert network_names("10.0.0.2") == ["10.0.0.2"]
