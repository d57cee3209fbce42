"""What a sheet says outside its cells of figures, and headers that only seem to be plain."""

import zipfile

import openpyxl
import pytest

from sonreb import SonrebError, read_table
from sonreb.formats.source import ColumnQuestion

SLABS = "Member,Rebound\nS1,40\nS2,42\n"
CORRECTED_FOR_UP = [36.1, 38.3]
SHORT_CORES = "Core ID,Dia. (mm),Length (mm),{}\n1,100,100,30\n2,100,110,31\n"


@pytest.mark.parametrize(
    "text",
    [
        f"{SLABS}\nDirection:,Up\n",
        "Élément;Orientation;Rebound\nS1;Verticale ascendante;40\nS2;Verticale ascendante;42\n",
    ],
)
def test_a_plain_direction_is_taken(read, text):
    assert read(text)["rn"].tolist() == CORRECTED_FOR_UP


@pytest.mark.parametrize(
    "text",
    [
        f"{SLABS}\nNote: all readings were taken vertically upwards\n",
        f"Rebound hammer tests on the soffit\n\n{SLABS}",
        SLABS.replace("Rebound", "Rebound (upward)"),
        SLABS.replace("Rebound", "Rebound (+90°)"),
    ],
)
def test_a_direction_in_a_sentence_or_a_header_is_asked_about(read, text):
    with pytest.raises(ColumnQuestion, match="direction of the blows") as asked:
        read(text)
    answered = read(text, column={asked.value.header: "direction_deg"})
    assert answered["rn"].tolist() == CORRECTED_FOR_UP
    assert read(text, column={asked.value.header: "ignore"})["rn"].tolist() == [40, 42]


@pytest.mark.parametrize(
    "note", ["cover is up to 40 mm", "hammer held horizontally", "the hammer may point up or down"]
)
def test_other_notes_raise_no_question(read, note):
    assert read(f"{SLABS}\nNote: {note}\n")["rn"].tolist() == [40, 42]


@pytest.mark.parametrize(
    ("header", "cell"), [("Orientation", "pointing upwards"), ("Method", "indirect along the top")]
)
def test_one_telling_cell_under_a_telling_header_is_asked_about(read, header, cell):
    with pytest.raises(ColumnQuestion, match=header):
        read(f"Member,Rebound,UPV,{header}\nA,40,4000,usual\nB,41,4100,usual\nC,42,4200,{cell}\n")


def test_a_q_hammer_named_above_the_table_is_heeded_unless_the_user_says_otherwise(read):
    text = f"Instrument: SilverSchmidt\n\n{SLABS}"
    assert read(text)["flags"].tolist() == ["q-hammer"] * 2
    answered = read(text, column={"hammer_scale": "ignore"})
    assert "flags" not in answered and "flags" not in read(answered.to_csv(index=False))


def series(stem):
    return f"Member,{','.join(f'{stem}{n}' for n in range(1, 10))}\nS1,44{',40' * 8}\n"


@pytest.mark.parametrize(
    ("table", "column"),
    [
        (SLABS, {"Rebound": "rn"}),
        (SLABS, {"Rebound": "rn_corrected"}),
        (SLABS.replace("Rebound", "Reading"), {"Reading": "rn"}),
        (series("Klop "), {"Klop 1": "impacts"}),
        (series("Q"), {"Q1": "impacts"}),
        (series(""), {}),
        (f"Member,Impacts\nS1,{'40 ' * 9}\n", {}),
        (f"Member,Readings\nS1,{'40 ' * 9}\n", {}),
        (f"Member,Klop,Q\nS1,{'40 ' * 9},40\n", {"Klop": "impacts"}),
    ],
)
def test_a_q_hammer_holds_however_the_readings_are_found(read, table, column):
    text = f"Instrument:,SilverSchmidt\n\n{table}"
    assert set(read(text, column=column)["flags"]) == {"q-hammer"}


@pytest.mark.parametrize("stem", ["R", "Klop ", ""])
def test_naming_one_impact_keeps_the_whole_series(read, stem):
    table = read(series(stem), column={f"{stem}1": "impacts"})
    assert table["impacts"].tolist() == ["44" + " 40" * 8]


def test_a_direction_holds_for_impacts_that_are_only_numbered(read):
    assert read(f"Direction: up\n\n{series('')}")["direction_deg"].tolist() == [90]


@pytest.mark.parametrize(
    "text",
    [
        f"Tests with a Schmidt hammer, type L\n\n{SLABS}",
        f"Hammer:,L\n\n{SLABS}",
        f"Hammer: Schmidt L/LR\n\n{SLABS}",
        f"Hammer: type L. Tested on the north face\n\n{SLABS}",
        f"Hammer: type L. Proceq\n\n{SLABS}",
        f"Hammer: L (0.735 Nm)\n\n{SLABS}",
        f"Equipment: Proceq LR-type\n\n{SLABS}",
        f"Sclerometro tipo L\n\n{SLABS}",
        f"L型回弹仪\n\n{SLABS}",
        f"{SLABS}\nNote: a low-energy hammer was used\n",
        "Type L hammer\n\nelement,rn\nS1,40\nS2,42\n",
        SLABS.replace("Rebound", "Rebound (type L)"),
        "Member,Rebound,Hammer type\nS1,40,N\nS2,42,L\n",
    ],
)
def test_a_low_energy_hammer_is_asked_about_once(read, text, caplog):
    with pytest.raises(ColumnQuestion, match="a low-energy hammer") as asked:
        read(text)
    answered = read(text, column={asked.value.header: "ignore"})
    assert "are for type N" in caplog.text
    assert read(answered.to_csv(index=False))["rn"].tolist() == [40, 42]


@pytest.mark.parametrize(
    "title",
    [
        "Schmidt hammer type N",
        "Wall type L",
        "Rebound hammer L2 slabs",
        "Hammer tests by L. Smith",
        "Rebound hammer,L. Smith",
        "Rebound hammer LR1",
        "Rebound hammer: L-shaped wall",
        "Rebound hammer - L&T site",
        "Rebound hammer,L (mm),300",
        "Block:,L,Hammer:,N",
        "Au scléromètre: l'aile nord",
        "Instrument: SilverSchmidt type L",
    ],
)
def test_another_l_raises_no_question(read, title):
    assert read(f"{title}\n\n{SLABS}")["rn"].tolist() == [40, 42]


@pytest.mark.parametrize(
    ("header", "cells"),
    [("Hammer side", "L R"), ("Hammer test location", "L-3 L-4"), ("Type", "L LD"), ("LD", "1 2")],
)
def test_another_l_in_a_column_raises_no_question(read, header, cells):
    text = "Member,Rebound,{}\nLR1,40,{}\nLR2,42,{}\n".format(header, *cells.split())
    assert read(text)["rn"].tolist() == [40, 42]


def test_the_velocity_beside_a_low_energy_hammer_can_be_read_alone(read):
    table = read("Type L hammer\n\nMember,R,UPV\nS1,40,4000\n", column={"R": "ignore"})
    assert "rn" not in table and table["vp_m_s"].tolist() == [4000]


def test_a_unit_in_the_title_is_asked_about(read):
    text = "Results in kg/cm2\n\nCore,Strength\nK1,70\nK2,65\n"
    with pytest.raises(ColumnQuestion, match="kgf/cm2 or MPa"):
        read(text, role="cores")
    answered = read(text, role="cores", column={"Strength": "fc_cube_mpa (kgf/cm2)"})
    assert answered["fc_cube_mpa"].round(1).tolist() == [6.9, 6.4]


@pytest.mark.parametrize(
    "second", ["\nCore,Diameter,Load\n", "Cores\nCore,Diameter,Load\n", "\nMember,UPV,Rebound\n"]
)
def test_a_second_table_is_not_read_under_the_first_header(read, second):
    with pytest.raises(SonrebError, match="Row 4 starts a second table"):
        read(f"Member,Rebound,UPV\nS1,40,3800\n{second}K1,75,1500\n")


@pytest.mark.parametrize(
    "second",
    [
        "Member,Point,UPV (m/s),Rebound",
        "Member,Point,Rebound,UPV (km/s)",
        "Point,Member,Rebound,Path (mm)",
        "Core,Grid,28 day strength (MPa),Load",
        ",,,(km/s)",
        "Level 2,Point,UPV,Rebound",
    ],
)
def test_a_second_table_needs_no_gap_to_be_seen(read, second):
    with pytest.raises(SonrebError, match="Row 3 starts a second table"):
        read(f"Member,Point,Rebound,UPV (m/s)\nS1,1,40,3800\n{second}\nS2,1,41,42\n")


@pytest.mark.parametrize(
    "header",
    [
        "Member,Point,Rebound,UPV (m/s)\n",
        'Member,"Test\npoint",Rebound,UPV\n',
        "Member,Point,Rebound,UPV\n,,,(m/s)\n",
        "Member,Rebound,Ultrasonic test,\n,,Path (mm),Velocity (m/s)\n",
    ],
)
def test_the_header_again_at_a_page_break_is_passed_over(read, header):
    row = "S1,40,300,3800\n" if "Path" in header else "S1,1,40,3800\n"
    table = read((header + row) * 3)
    assert table[["rn", "vp_m_s"]].values.tolist() == [[40, 3800]] * 3 and "flags" not in table


@pytest.mark.parametrize(
    "row",
    [
        *("V1,A,no access,", "Beam,R1,rebar,rebar", ",,wet,water", "Beam,Top,no rebound,no UPV"),
        "Wall,A,NT,NS",
    ],
)
def test_a_point_with_words_for_readings_is_no_header(read, row):
    assert len(read(f"Member,Point,R,UPV (m/s)\nS1,1,40,3800\n{row}\nS2,1,41,3900\n")) == 3


@pytest.mark.parametrize("gap", ["", "\n"])
def test_a_first_table_is_not_passed_over_in_silence(read, gap, caplog):
    assert len(read(f"{SLABS}{gap}Member,Point,Rebound,UPV\nS3,1,41,4200\n")) == 1
    assert "The table that starts in row 1 is not read" in caplog.text


def test_a_shorter_spelling_of_the_header_does_not_hide_the_rows_above_it(read):
    assert read(f"{SLABS}Beam,RN\nS3,41\n")["rn"].dropna().tolist() == [40, 42, 41]


def test_a_key_under_the_table_is_no_second_table(read):
    key = "\nKey,Velocity,Rebound\nGood,above 3.5,above 30\n"
    assert read(f"Member,Rebound,UPV\nS1,40,3800\n{key}")["rn"].dropna().tolist() == [40]


def test_members_means_are_no_points(read):
    table = read("Member,Point,R\nS1,1,35\nS1,2,37\nS1 average,,36\nS2,1,25\nMean S2,,25\n")
    assert table["rn"].tolist() == [35, 37, 25]


@pytest.mark.parametrize(("last", "cores"), [(",30.7", 3), ("Required,30", 3), (",12.5", 4)])
def test_a_mean_or_a_requirement_under_the_cores_is_no_core(read, last, cores):
    assert len(read(f"Core,fc_cube_mpa\nK1,35\nK2,37\nK3,20\n{last}\n", role="cores")) == cores


@pytest.mark.parametrize("header", ["Calculated core strength (MPa)", "Strength near core (MPa)"])
def test_core_among_unknown_words_declares_nothing(read, header):
    with pytest.raises(ColumnQuestion, match="unless they were measured"):
        read(f"Member,R,{header}\nA,35,30\n", role="survey", basis="cube")


@pytest.mark.parametrize(
    "header",
    [
        "Core compressive strength (N/mm²)",
        "Resistencia a compresión del testigo (MPa)",
        "Resistência à compressão do testemunho (MPa)",
        "Resistenza a compressione della carota (MPa)",
        "Résistance en compression sur carotte (MPa)",
        "Druckfestigkeit am Bohrkern [N/mm²]",
        "芯样试件抗压强度值(MPa)",
    ],
)
def test_the_usual_ways_to_head_a_core_need_no_question(read, header):
    table = read(f"Member,R,{header}\nA,35,30\n", role="survey", basis="cube")
    assert table["fc_cube_mpa"].tolist() == [30]


def test_a_strength_by_formula_is_no_core_even_beside_sizes(read):
    table = read(SHORT_CORES.format("Strength by formula (MPa)"))
    assert table.filter(like="fc_").empty


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("Normalised strength (MPa)", "fc_corrected_mpa"),
        ("Strength after L/D correction (MPa)", "fc_corrected_mpa"),
        ("Strength before L/D correction (MPa)", "fc_mpa"),
        ("Equivalent cylinder strength (MPa)", "fc_cyl_mpa"),
    ],
)
def test_a_corrected_strength_is_told_from_a_crushed_one(read, header, name):
    assert read(SHORT_CORES.format(header), role="cores")[name].tolist() == [30, 31]


def test_a_short_core_is_no_standard_cylinder_for_being_called_one(read):
    with pytest.raises(ColumnQuestion, match="Some cores are short"):
        read(SHORT_CORES.format("Cylinder strength (MPa)"), role="cores")


def test_cores_numbers_are_never_offered_as_strengths(read):
    with pytest.raises(SonrebError, match="No column is a measured strength"):
        read(SHORT_CORES.format("Estimated in-situ cube strength"), role="cores")


def test_a_material_after_the_known_ones_is_asked_about(read):
    with pytest.raises(ColumnQuestion, match="'Tyre crumb' a material"):
        read("Cement,Water,Sand,Gravel,Tyre crumb,Age\n350,180,750,1000,100,28\n")


@pytest.mark.parametrize("stray", ["CV900000", "XFD1048576"])
def test_a_stray_cell_is_named_before_the_sheet_is_loaded(tmp_path, stray):
    book = openpyxl.Workbook()
    book.active.append(["point", "rn"])
    book.active.append([1, 30])
    book.active[stray].number_format = "0.00"
    book.save(tmp_path / "formatted.xlsx")
    assert read_table(tmp_path / "formatted.xlsx")["rn"].tolist() == [30]
    book.active[stray] = "x"
    book.save(tmp_path / "stray.xlsx")
    with pytest.raises(SonrebError, match=f"as far as row {book.active.max_row} "):
        read_table(tmp_path / "stray.xlsx")


def test_a_stray_cell_in_an_ods_file_is_named_before_it_is_loaded(tmp_path):
    with zipfile.ZipFile(tmp_path / "stray.ods", "w") as parts:
        parts.writestr(
            "content.xml",
            '<t:table xmlns:t="urn:oasis:names:tc:opendocument:xmlns:table:1.0" t:name="Cores">'
            '<t:table-row t:number-rows-repeated="899999"/><t:table-row>'
            '<t:table-cell t:number-columns-repeated="79"/><t:table-cell><p>x</p></t:table-cell>'
            "</t:table-row></t:table>",
        )
    with pytest.raises(SonrebError, match="'Cores' is filled as far as row 900000 and column 80"):
        read_table(tmp_path / "stray.ods")


def test_a_finished_study_of_any_size_can_be_planned(write, printed):
    rows = "".join(f"{n},{25 + n % 23},{20 + n % 31}\n" for n in range(5001))
    assert len(printed("plan-cores", write(f"point,rn,fc_cyl_mpa\n{rows}"), "--count", "3")) == 3
