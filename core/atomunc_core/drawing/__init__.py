"""Pictures of a prediction: the molecule, with each atom coloured by what it adds."""

from atomunc_core.drawing.layers import ColourBy
from atomunc_core.drawing.notebook import notebook_html
from atomunc_core.drawing.picture import Svg, depict, describe_value

__all__ = ["ColourBy", "Svg", "depict", "describe_value", "notebook_html"]
