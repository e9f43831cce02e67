"""Our own analyses, in the order in which they run."""

from westphalia.analytics import alerts, classes, embeddings, forecast, latent, sar, signed, subgraphs, topology

ANALYSES = (
    topology.ANALYSIS,
    classes.ANALYSIS,
    latent.ANALYSIS,
    subgraphs.ANALYSIS,
    sar.ANALYSIS,
    signed.ANALYSIS,
    embeddings.ANALYSIS,
    forecast.ANALYSIS,
    alerts.ANALYSIS,
)
