"""Prints src/io/cloud/epsg_units.h from PROJ's database: epsg_units.py /usr/share/proj/proj.db."""

import sqlite3
import sys
import textwrap
from itertools import groupby

SYSTEMS = """
    select distinct system.code, axis.uom_code
    from (select auth_name, code, coordinate_system_code from projected_crs union
          select whole.auth_name, whole.code, coordinate_system_code
          from compound_crs as whole join projected_crs as flat
          on flat.auth_name = horiz_crs_auth_name and flat.code = horiz_crs_code union
          select auth_name, code, coordinate_system_code from vertical_crs) as system
    join axis using (auth_name, coordinate_system_code)
    where auth_name = 'EPSG' order by 1
"""
HEADER = """\
// EPSG's projected, compound and vertical systems that are not in metres, for las_units.c alone.
// Each two numbers are the first and the last code of a run. scripts/epsg_units.py prints this file
// from the EPSG Dataset {version}, which is IOGP's.
#ifndef BORE_IO_CLOUD_EPSG_UNITS_H
#define BORE_IO_CLOUD_EPSG_UNITS_H

#include <stdint.h>

// clang-format off"""


def main(path: str) -> None:
    database = sqlite3.connect(path)
    names = {9001: "metres", 9002: "feet", 9003: "survey_feet"}
    runs: dict[str, list[int]] = {"feet": [], "survey_feet": [], "rare_units": [], "metres": []}
    for name, rows in groupby(database.execute(SYSTEMS), lambda r: names.get(r[1], "rare_units")):
        codes = [code for code, _ in rows]
        runs[name] += [codes[0], codes[-1]]
    del runs["metres"]

    query = "select value from metadata where key = 'EPSG.VERSION'"
    print(HEADER.format(version=database.execute(query).fetchone()[0]))
    for name, codes in runs.items():
        print(f"static const uint16_t systems_in_{name}[] = {{")
        print(textwrap.indent(textwrap.fill(", ".join(map(str, codes)) + "};", 96), "    "))
    print("// clang-format on\n\n#endif")


if __name__ == "__main__":
    main(sys.argv[1])
