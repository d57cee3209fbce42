"""The names that a column can be given, and what each means."""

from sonreb.formats.source import IGNORE

OTHER_MATERIAL = "other_material"
NAMES = {
    "study": "the study or source",
    "job": "the job",
    "region": "the test region",
    "element": "the member",
    "point": "the test point",
    "rn": "rebound number",
    "rn_corrected": "rebound number, already corrected for direction",
    "rn_measured": "rebound number before its correction",
    "q": "Q value",
    "impacts": "single impacts",
    "series_rule": "the rule that reduces the impacts",
    "direction_deg": "direction of the blows",
    "vp_m_s": "pulse velocity",
    "vp_lowest_m_s": "the slowest of repeated velocities",
    "transit_us": "transit time",
    "path_mm": "path length",
    "arrangement": "arrangement of the probes",
    "carbonation_mm": "carbonation depth",
    "density_kg_m3": "density",
    "core_id": "the core's own label",
    "fc_mpa": "measured strength, as crushed",
    "fc_cyl_mpa": "measured strength, as of a 2:1 cylinder",
    "fc_cube_mpa": "measured strength, as of a cube",
    "fc_corrected_mpa": "measured strength, corrected by the laboratory",
    "core_load_kn": "the core's failure load",
    "core_diameter_mm": "the core's diameter",
    "core_length_mm": "the core's length as tested",
    "core_ld": "the core's length over its diameter",
    "core_bars": "bars in the core",
    "core_moisture": "the core's moisture when tested",
    "specimen": "cube or cylinder",
    "notes": "remarks",
    "excluded": "the reason for leaving the row out",
    "drillable": "whether a core can be drilled here",
    "in_situ": "whether the test was on a structure",
    "flags": "sonreb's flags",
    "x": "position across the drawing",
    "y": "position up the drawing",
    "drawing": "the drawing",
    "hammer_test": "the hammer's own number for the test",
    "upv_test": "the UPV instrument's own number for the test",
    "cement": "cement",
    "slag": "slag",
    "fly_ash": "fly ash",
    "water": "water",
    "superplasticizer": "superplasticizer",
    "coarse_aggregate": "coarse aggregate",
    "fine_aggregate": "fine aggregate",
    OTHER_MATERIAL: "another material in the mix",
    "age_days": "age",
    IGNORE: "not used",
}
LABELS = ("study", "job", "region", "element", "point")
TEXT_COLUMNS = (*LABELS, "core_id", "drawing", "excluded", "flags", "hammer_test", "upv_test")
REBOUND_COLUMNS = ("rn", "rn_corrected", "rn_measured", "impacts", "q")
VELOCITY_COLUMNS = ("vp_m_s", "transit_us")
CORE_SIZE = ("core_length_mm", "core_diameter_mm")
# Marks a column that the user has set aside, so that it is not read on a later occasion either.
# The key, in a table's attrs, of a unit of strength that the lines around it speak of.
UNIT_IN_LINES = "unit_in_lines"
NOT_USED = " (not used)"
# A column that says `q` where the readings are Q values. A sheet's title may add it.
SCALE = "hammer_scale"
# What sonreb adds to a table that it writes. The first are passed on as they are, in any table.
OWN_TEXTS = ("point_id", SCALE, "series_edition", "carbonation_bound", "bands", "grades")
OWN_RESULTS = (
    *("meter", "seq", "time", "model", "basis", "grade", "quality", "rebound_class", "flags"),
    *(f"{end}_{unit}" for end in ("estimate", "lower", "upper") for unit in ("mpa", "psi")),
    *("dynamic_modulus_gpa", "dynamic_modulus_ksi", "zero_us", "set_aside_us", "superseded_by"),
)
