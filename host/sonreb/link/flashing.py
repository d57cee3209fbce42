"""Putting a model on the meter, and undoing that."""

from base64 import b64encode
from functools import partial
from hashlib import sha256
from typing import TYPE_CHECKING

from sonreb.errors import SonrebError
from sonreb.link.channel import Silence
from sonreb.link.client import Client
from sonreb.link.errors import LinkError, Refused
from sonreb.notices import warn
from sonreb_meter.rules import names

if TYPE_CHECKING:
    from sonreb.models.model import Model

_PIECE_BYTES = 900  # The meter holds a request several times over while it reads it.


def flash(client: Client, model: "Model") -> int:
    """Put `model` on the meter. Returns its size in bytes, once it has passed its tests there."""
    from sonreb.models.meter_program import meter_program

    program = meter_program(model)
    flash_program(client, program)
    job = model.belongs_to[1]
    if names.differ(job, current := client.info()["job"]):
        warn(
            f"The model is for job '{job}', and the meter is on '{current}'. It will be used once "
            f"the meter's setting `job` is '{job}' again."
        )
    return len(program)


def flash_program(client: Client, program: bytes) -> str:
    """Upload a model module. Returns the id that it gave on the meter."""
    channel = client.channel
    old_id = client.info()["model"]
    try:
        channel.request("model-begin", {"size": len(program)})
        offset = 0
        while offset < len(program):
            offset = channel.transfer("model-data", partial(_chunk, program, offset))
        return _switch(client, "model-end", {"sha256": sha256(program).hexdigest()})
    except Refused as error:
        # The heap holds one model, so the old one had to load again.
        if client.info()["model"] != old_id:
            raise Refused(f"{error} The old model stopped too: see `sonreb meter info`.") from error
        raise Refused(f"{error} The meter keeps its old model.") from error


def roll_back(client: Client) -> str:
    """Undo the last change of models. Returns the id of the one that now serves the place."""
    previous = client.info()["previous_model_file"]
    if previous is None:
        raise SonrebError("The meter has no earlier model to go back to.")
    return _switch(client, "model-use", {"file": previous})


def _chunk(program: bytes, offset: int, size: int) -> dict[str, object]:
    return {
        "at": offset,
        "data": b64encode(program[offset : offset + min(size, _PIECE_BYTES)]).decode(),
    }


def _switch(client: Client, verb: str, body: dict[str, str]) -> str:
    try:
        return client.channel.request(verb, body)
    except Silence as error:
        raise LinkError(
            "The meter went silent while testing the model. If the model hangs, the meter "
            "restarts with its old one; `sonreb meter info` shows which is running."
        ) from error
