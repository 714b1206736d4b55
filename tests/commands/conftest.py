from fleet import db, learned_db  # noqa: F401
