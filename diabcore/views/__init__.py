"""Results for people, by topic: tables, sentences and figures, and the files made of them."""
