"""The names with which another package declares a source or an analysis. These stay, wherever the code moves."""

from westphalia.analytics.analysis import Analysis, Options, Result
from westphalia.ingest.columns import CCODE, FLAG, Number, Text, read_table, whole
from westphalia.ingest.source import Dataset, Erratum, File, Files, Release, Source, Terms
from westphalia.references import article, dataset
from westphalia.schema import SPELL, STATE, STATE_YEAR, YEAR
from westphalia.schema.elements import Node, Property, Relationship
from westphalia.schema.table import Table
from westphalia.states.catalogue import reads_for
from westphalia.states.network import StateNetwork
from westphalia.states.variables import series_variable, state_variable
from westphalia.states.years import Years

__all__ = [
    "CCODE",
    "FLAG",
    "SPELL",
    "STATE",
    "STATE_YEAR",
    "YEAR",
    "Analysis",
    "Dataset",
    "Erratum",
    "File",
    "Files",
    "Node",
    "Number",
    "Options",
    "Property",
    "Relationship",
    "Release",
    "Result",
    "Source",
    "StateNetwork",
    "Table",
    "Terms",
    "Text",
    "Years",
    "article",
    "dataset",
    "read_table",
    "reads_for",
    "series_variable",
    "state_variable",
    "whole",
]
