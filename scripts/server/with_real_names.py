"""Prints the OpenAPI document at an address with the demo's own names as choices, so that fuzzing gets past "not found"."""

import json
import sys
import urllib.request

KEYS = [f"DEMO-{number}" for number in (1, 2, *range(104, 143))]
NAMES = {
    "key": KEYS,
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
    for name, schema in path["post"]["requestBody"]["content"]["application/json"]["schema"]["properties"].items():
        if name in NAMES and schema.get("type") == "string":
            schema["enum"] = NAMES[name]
json.dump(document, sys.stdout)
