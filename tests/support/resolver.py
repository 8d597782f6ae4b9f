"""Asking the link resolver about one citation, and reading its answer."""

from urllib.parse import urlencode


def ask(gateway, query=None, **values):
    (answer,) = gateway.resolve(query or urlencode(values))
    return answer


def services(answer, kind="fulltext", key="url"):
    return [each.get(key) for each in answer["services"] if each["type"] == kind]
