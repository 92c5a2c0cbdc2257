"""From a structure to a prediction: parsing, graphs, the network and its back ends."""
