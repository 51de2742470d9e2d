"""The countries' borders, for a map that needs no network."""

from functools import cache

import countryinfo


@cache
def outlines() -> str:
    """An SVG path, with longitude across and latitude down from the equator."""
    rings = []
    for country in countryinfo.all_countries():
        for feature in (country.info().get("geoJSON") or {}).get("features", ()):
            shape = feature["geometry"]
            polygons = (
                [shape["coordinates"]] if shape["type"] == "Polygon" else shape["coordinates"]
            )
            rings += [" ".join(f"{x:.2f},{-y:.2f}" for x, y in polygon[0]) for polygon in polygons]
    return "".join(f"M{ring}Z" for ring in sorted(set(rings)))
