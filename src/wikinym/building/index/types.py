"""The stage `type_index`: the columns of the table `types` as arrays by entity."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wikinym.building.build import Build
from wikinym.classification.labels import Source
from wikinym.documents import GENDERS
from wikinym.kb.entities import TYPE_NAMES
from wikinym.kb.writing import array_writer, read_batches, write_strings


def index_types(build: Build) -> None:
    for column, name in (("name_probability", "entity_is_name"), ("confidence", "entity_type_confidence")):
        with array_writer(build.folder, name, np.uint8) as append:
            for batch in read_batches(build.table("types"), column):
                append(np.rint(255 * batch[column].fill_null(0).to_numpy()))
    _write_codes(build, "type", "entity_type", pa.array(TYPE_NAMES), np.uint8)
    _write_codes(build, "gender", "entity_gender", pa.array(GENDERS), np.uint8)
    sources = pa.array([source.name.lower() for source in Source])
    write_strings(build.folder, "wiki_type_sources", [sources])
    _write_codes(build, "source", "wiki_type_source", sources, np.uint8)
    for column, strings, dtype in (
        ("fine_type", "fine_types", np.uint16),
        ("infobox", "infoboxes", np.uint32),
        ("head_noun", "head_nouns", np.uint32),
    ):
        parts = [batch[column].unique() for batch in read_batches(build.table("types"), column)]
        distinct = pa.chunked_array(parts, pa.string()).unique().drop_null().sort()
        values = pa.concat_arrays([pa.nulls(1, pa.string()), distinct])
        write_strings(build.folder, strings, [values])
        _write_codes(build, column, f"entity_{column}", values, dtype)


def _write_codes(build: Build, column: str, name: str, values: pa.Array, dtype: type) -> None:
    """Write the place of each entity's value among `values`."""
    with array_writer(build.folder, name, dtype) as append:
        for batch in read_batches(build.table("types"), column):
            append(pc.index_in(batch[column], values).to_numpy())
