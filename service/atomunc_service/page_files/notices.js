// Short headings for the server's warnings. Its own message follows each with the particulars.

const HEADINGS = {
  coverage_unsupported: "No interval at this level",
  cxsmiles_ignored: "Part of the input was ignored",
  high_uncertainty: "Unusually uncertain",
  isotope: "Has an isotope label",
  large_molecule: "Very large",
  metal: "Contains a metal",
  multiple_fragments: "Salt or mixture",
  net_charge: "Charged",
  no_heavy_atoms: "Only hydrogen",
  outside_label_range: "Beyond the training values",
  radical: "Has an unpaired electron",
  unseen_element: "Element new to the model",
  unseen_environment: "Group new to the model",
};

export const heading = ({ code }) => HEADINGS[code] ?? code.replaceAll("_", " ");
