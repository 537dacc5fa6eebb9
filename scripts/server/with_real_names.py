"""Prints the OpenAPI document at an address with the demo's own names as choices, so that fuzzing gets past "not found"."""

import json
import sys
import urllib.request

KEYS = [f"DEMO-{number}" for number in (1, 2, *range(104, 143))]
NAMES = {
    "key": KEYS,
    "keys": KEYS,
    "parent": KEYS,
    "epic": KEYS,
    "sprint": ["Sprint 8", "Sprint 9", "Sprint 10"],
    "state": ["To Do", "In Progress", "In Review", "Done", "Removed"],
    "type": ["Task", "Story", "Epic"],
    "priority": ["high"],
    "release": ["2.0"],
}

document = json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(sys.argv[1]))
for path in document["paths"].values():
    del path["post"]["parameters"]
    # A tool whose body is a file has no names in it.
    body = path["post"]["requestBody"]["content"].get("application/json")
    for name, schema in body["schema"]["properties"].items() if body else ():
        choice = schema.get("items", schema)
        if name in NAMES and choice.get("type") == "string":
            choice["enum"] = NAMES[name]
json.dump(document, sys.stdout)
