"""A user's own networks in the graph."""

from westphalia.api.calls import Calls


class NetworkCalls(Calls):
    pass
