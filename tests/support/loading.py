"""Reading back what a load has put into a store."""

from .gateway import srugate
from .marc import collection


def exported(db):
    return collection(srugate("export", db).raw)


def titles(db):
    return [line[9:] for lines in exported(db) for line in lines if line.startswith("245")]
