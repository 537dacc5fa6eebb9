"""Three agents take a two-wave plan to its end over MCP. Started by check-mcp."""

import asyncio
import json
import subprocess
import sys
import tempfile
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import TextContent

PROGRAM = sys.argv[1]
PLAN: dict[str, Any] = {
    "feature": {"title": "Refunds", "goal": "Money goes back"},
    "common_brief": "Use the ledger",
    "stories": [
        {"title": "Record", "wave": 1, "tasks": [{"title": "Table", "brief": "Add the table"}]},
        {"title": "Page", "wave": 2, "tasks": [{"title": "Form", "brief": "Draw the form"}]},
    ],
}


async def call(client: Client, tool: str, refused: str | None = None, **arguments: Any) -> Any:
    result = await client.call_tool(tool, arguments)
    output = result.structured_content
    text = result.content[0]
    assert isinstance(text, TextContent) and json.loads(text.text) == output
    assert output.get("error", {}).get("code") == refused and result.is_error == bool(refused), (tool, output)
    return output


async def work(lead: Client, developer: Client, reviewer: Client) -> None:
    assert "feature" not in await call(lead, "capture_plan", **PLAN, preview=True)
    plan = await call(lead, "capture_plan", **PLAN)
    first, second = plan["stories"]
    table, form = first["tasks"][0]["key"], second["tasks"][0]["key"]

    await call(developer, "pick_up", "blocked", key=form)
    assert (await call(developer, "pick_up"))["key"] == table
    await call(developer, "hand_back", "needs_report", key=table)
    partial = await call(developer, "report_task", key=table, status="partial", left_undone=["Index"])
    await call(developer, "report_task", key=table, status="done", left_undone=["Index"], constraints=["In cents"])
    await call(developer, "log_review", "own_work", key=table, verdict="approved")
    await call(reviewer, "log_review", key=table, verdict="changes_requested", note="No test")
    await call(developer, "report_task", key=table, status="done", commits=["abc123"], tests=["cargo test"])
    assert (await call(reviewer, "log_review", key=table, verdict="approved"))["review_rounds"] == 1

    await call(lead, "update_progress", "open_parts", key=first["key"], state="Done")
    ready = await call(developer, "find_work_to_pick_up")
    assert [row["key"] for row in ready["items"]] == partial["created"]
    for story in (first, second):
        task = (await call(developer, "pick_up"))["key"]
        await call(developer, "report_task", key=task, status="done")
        await call(reviewer, "log_review", key=task, verdict="approved")
        await call(lead, "update_progress", key=story["key"], state="Done")
    assert (await call(developer, "get_brief", key=form))["notes"][0]["constraints"] == ["In cents"]

    await call(lead, "set_status", key=plan["feature"], status="Shipping today")
    await call(lead, "finish_feature", key=plan["feature"], lessons=["Plan the index"])
    status = await call(lead, "plan_status", key=plan["feature"])
    assert (status["feature"]["category"], status["status"]) == ("done", "Shipping today")
    assert (await call(lead, "planning_guide"))["lessons"][0]["lessons"] == ["Plan the index"]


def agent(tools: str, folder: str, mode: str) -> Client:
    server = StdioServerParameters(command=PROGRAM, args=["mcp", "--tools", tools], cwd=folder, env={})
    return Client(server, mode=mode)


async def main() -> None:
    for mode in ("auto", "legacy"):
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([PROGRAM, "init", "APP"], cwd=folder, env={}, check=True, stdout=subprocess.DEVNULL)
            async with (
                agent("work,plan", folder, mode) as lead,
                agent("work", folder, mode) as developer,
                agent("work", folder, mode) as reviewer,
            ):
                await work(lead, developer, reviewer)
                print(f"A plan ran to its end on protocol {lead.protocol_version}")


asyncio.run(main())
