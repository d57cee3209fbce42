"""A program as an Arduino library: the C, a manifest and an example sketch."""

import numpy as np

from sonreb_codegen.emitters.c import emit_c
from sonreb_codegen.emitters.c_support import literal
from sonreb_codegen.evaluation import evaluate
from sonreb_codegen.program import Function, Program, Routine

EXAMPLES_TRIED = 1000
MANIFEST = """\
name={name}
version=1.0.0
author=sonreb_codegen
maintainer=sonreb_codegen
sentence=A fitted model as plain C.
paragraph=src/{name}.h lists its functions and inputs.
category=Data Processing
url=
architectures=*
includes={name}.h
"""

SKETCH = """\
// Prints the model's answers for one example, and then for each line of {count} numbers that
// you send from the Serial Monitor at 9600 baud. {name}.h lists the inputs.
#include <{name}.h>

const int INPUT_COUNT = {count};
float x[INPUT_COUNT] = {{{example}}};

void show() {{
{calls}}}

void setup() {{
  Serial.begin(9600);
  while (!Serial) {{}}
  show();
}}

void loop() {{
  if (!Serial.available()) return;
  String line = Serial.readStringUntil('\\n');
  int found = 0;
  bool all_numbers = true;
  for (char *word = strtok(line.begin(), " \\t\\r"); word; word = strtok(NULL, " \\t\\r")) {{
    char *end;
    if (found < INPUT_COUNT) x[found] = strtod(word, &end);
    all_numbers = all_numbers && found < INPUT_COUNT && !*end;
    found++;
  }}
  if (all_numbers && found == INPUT_COUNT) show();
  else if (found) Serial.println(F("Send {count} numbers, with spaces between them."));
}}
"""


def emit_arduino(program: Program) -> dict[str, str]:
    name, inputs = program.name, program.routines[0].function.inputs
    shown = (routine for routine in program.routines if routine.function.inputs == inputs)
    sketch = SKETCH.format(
        name=name,
        count=max(len(inputs), 1),
        example=", ".join(map(literal, _example(program.routines[0].function))),
        calls="".join(_call(name, routine) for routine in shown),
    )
    return {
        f"{name}/library.properties": MANIFEST.format(name=name),
        **{f"{name}/src/{file}": source for file, source in emit_c(program).items()},
        f"{name}/examples/Predict/Predict.ino": sketch,
    }


def _example(function: Function) -> list[float]:
    """Of the inputs that keep all the function's limits, some near the middle of their ranges."""
    low, high = np.array([x.range or (0, 0) for x in function.inputs], float).reshape(-1, 2).T
    offsets = np.random.RandomState(0).uniform(-0.5, 0.5, (EXAMPLES_TRIED, len(low)))
    offsets *= np.linspace(0, 1, EXAMPLES_TRIED)[:, None]
    rows = ((low + high) / 2 + offsets * (high - low)).astype(np.float32)
    kept = np.ones(len(rows), bool)
    for value, least, most in function.limits:
        [found] = evaluate([value], rows)
        kept &= (least <= found) & (found <= most)
    return rows[kept.argmax()].tolist()


def _call(library: str, routine: Routine) -> str:
    name, count = routine.function.name, len(routine.results)
    lines = [f'Serial.print(F("{name}: "));']
    if count == 1:
        lines.append(f"Serial.println({library}_{name}(x){'' if routine.gives_class else ', 3'});")
    else:
        lines += f"float {name}_out[{count}];", f"{library}_{name}(x, {name}_out);"
        lines.append(f"for (float value : {name}_out) Serial.print(value, 3), Serial.print(' ');")
        lines.append("Serial.println();")
    return "".join(f"  {line}\n" for line in lines)
