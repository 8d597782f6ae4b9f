"""The protocol's codes, and the steps that most tests begin with."""

SHUTDOWN, RESOURCES, SECURITY, PROTOCOL_ERROR, IDLE = 1, 4, 5, 6, 7
SUCCESS, MESSAGE_FULL, LIMITED, FAILURE = 0, 2, 4, 5
SUBSET = 1
STAFF = {"user": "staff", "password": "staff-password"}


def searched(server, query, database="books", **init):
    session = server.session(**init)
    assert session.search(query, [database]).diagnostic is None
    return session


def many(first, last):
    return [f"z{n}" for n in range(first, last + 1)]
