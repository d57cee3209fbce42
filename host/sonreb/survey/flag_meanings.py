"""The flags of `sonreb_meter.rules.flags` in plain words, for which the meter has no room."""

from sonreb_meter.rules import flags

MEANINGS = {
    flags.NO_SIGNAL: "no pulse came through the member",
    flags.TOO_SOFT: "the surface was too soft for the hammer",
    flags.DAMAGED: "the record is damaged and cannot be read",
    flags.BAD_ROW: "the row has more cells than the header",
    flags.ANVIL_FAILED: "the hammer failed an anvil check before or after",
    flags.CHECK_UPLOAD: "the upload broke off just after this test",
    flags.CHECK_PATH: "the velocity is odd: a weak spot, or a wrong path",
    flags.CLOCK_UNSET: "the time of the test is not known",
    flags.UPLOADED: "the test came from an instrument's memory",
    flags.AMENDED: "the record was corrected afterwards",
    flags.EXCLUDED: "the engineer has left the record out",
    flags.VOID: "the impacts were too few or too scattered to count",
    flags.BAD_REBOUND: "the rebound number is unreadable or impossible",
    flags.BAD_VELOCITY: "the pulse velocity is unreadable or impossible",
    flags.SCATTERED: "the impacts scatter more than EN 12504-2 allows",
    flags.CONTRADICTED: "a written figure differs from its raw readings",
    flags.CHECK_DIRECTION: "the direction of the blows is not known",
    flags.TIMES_DIFFER: "the transit times differ by more than 5%",
    flags.IMPOSSIBLE: "an impossible reading was left out",
    flags.ANGLE_EXTRAPOLATED: "the angle correction is beyond its table",
    flags.Q_HAMMER: "the hammer gives Q values, which are not rebound numbers",
    flags.DISAGREE: "hammer and pulse point to different quality",
    flags.BAD_STRENGTH: "the core's strength or size is unreadable",
    flags.BAD_CARBONATION: "the carbonation depth is unreadable",
    flags.BAD_DENSITY: "the density is unreadable",
    flags.BAD_DRILLABLE: "it is unclear whether the point can be drilled",
    flags.BAD_IN_SITU: "it is unclear whether the test was on a structure",
    flags.BAD_MIX: "a proportion or the age is unreadable",
    flags.UNKNOWN_MATERIAL: "the mix has a material that the model does not know",
    flags.INDICATIVE: "no core has calibrated the estimate",
    flags.OUT_OF_RANGE: "the model has not seen such readings, so no class",
    flags.BELOW_RANGE: "the readings are lower than the model has seen",
    flags.BELOW_CLASSES: "the range starts below the lowest class",
    flags.MISSING_READING: "there is no reading that the model takes",
    flags.CARBONATED: "carbonation over 5 mm makes the hammer read high",
    flags.OTHER_JOB: "the site model is of another job",
    flags.OTHER_REGION: "the site model is of another region",
    flags.OTHER_ARRANGEMENT: "the probes were not placed as at the cores",
}


def meaning(flag: str) -> str:
    return MEANINGS.get(flag) or f"it is marked '{flag}'"
