"""A client of the JSON API that checks every reply against the gateway's own description."""

from urllib.parse import urlsplit

import jsonschema

from .gateway import with_dashes


def closed(node):
    """The description lets later versions add members. Here an undescribed one is a fault."""
    if isinstance(node, list):
        return [closed(each) for each in node]
    if not isinstance(node, dict):
        return node
    more = {"additionalProperties": False} if "properties" in node else {}
    return {**{key: closed(value) for key, value in node.items()}, **more}


class Api:
    def __init__(self, gateway, **options):
        """The options, such as `auth`, go with every request."""
        self.gateway, self.options = gateway, options
        self.description = gateway.request("GET", "/api/openapi.json", **options).json()
        self.components = closed(self.description["components"])

    def ask(self, address, status=200, method="GET", **options):
        """Gives the reply's JSON, and keeps its headers."""
        address = address.removeprefix(self.gateway.base)
        reply = self.gateway.request(method, address, **{**self.options, **options})
        assert reply.status_code == status, reply.text
        self.headers = reply.headers
        described = self.components["responses"]["Problem"]
        if status == 200:
            operation = self.description["paths"][urlsplit(address).path][method.lower()]
            described = operation["responses"]["200"]
        schema = described["content"][reply.headers["Content-Type"]]["schema"]
        document = reply.json()
        jsonschema.Draft202012Validator(
            {**schema, "components": self.components}).validate(document)
        assert document.get("status", 200) == status
        return document

    def search(self, query=None, status=200, **parameters):
        return self.ask("/api/search", status, params={"query": query, **with_dashes(parameters)})

    def pages(self, query, **parameters):
        page = self.search(query, **parameters)
        yield page
        while "next" in page["links"]:
            yield (page := self.ask(page["links"]["next"]))


def ids(page):
    return [each["sources"][0]["id"] for each in page["records"]]
