"""Drives `lookdev serve` with the official MCP client: every tool, on both transports, in both eras of the protocol.

usage: official_client.py LOOKDEV
"""

import asyncio
import base64
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx2
import jsonschema
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

PNG = b"\x89PNG\r\n\x1a\n"
OPTIONS = ["serve", "--device", "cpu", "--size", "48x32"]
CALL_BUDGET = 15
BYTE_BUDGET = 45_000  # 15,000 tokens: JSON takes over three bytes for each


class Agent:
    """Calls tools, checks their arguments against the server's own schemas, and notes which it has called."""

    def __init__(self, client, tools):
        self.client = client
        self.schemas = {tool.name: tool.input_schema for tool in tools}
        self.called = set()
        self.content = []

    async def __call__(self, tool, /, fails=False, **arguments):
        jsonschema.validate(arguments, self.schemas[tool])
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error == fails, (tool, result.structured_content)
        assert json.loads(result.content[0].text) == result.structured_content
        self.called.add(tool)
        self.content = result.content
        return result.structured_content

    async def finish(self, tool, **arguments):
        while (job := await self(tool, **arguments))["state"] not in (
            "completed",
            "failed",
            "cancelled",
        ):
            await asyncio.sleep(0.02)
        assert job["state"] == "completed", job
        return job


async def judge_a_change(call, folder):
    assert (await call("audit_scene"))["counts"]["error"] == 0
    middle = [{"x": 0.5, "y": 0.5}]
    probe = (await call("probe_surfaces", points=middle))["probes"][0]
    before = await call("capture_viewport", label="before")
    assert base64.b64decode(call.content[1].data).startswith(PNG)
    await call(
        "set_material",
        index=probe["materialId"],
        baseColor=[0, 1, 0, 1],
        metallic=0,
        clearTextures=[0],
    )
    assert (await call("probe_surfaces", points=middle))["probes"][0]["baseColor"] == [
        0,
        1,
        0,
    ]
    after = await call("capture_viewport", label="after")
    change = await call(
        "compare_captures",
        beforeCaptureId=str(before["captureId"]),
        afterCaptureId=after["captureId"],
    )
    assert (
        change["metrics"]["changedPixelRatio"] > 0.02
        and change["fingerprints"]["cameraMatches"]
    )
    await call("undo")
    assert (await call("probe_surfaces", points=middle))["probes"][0][
        "baseColor"
    ] == probe["baseColor"]
    await call("redo")
    await call("save_project_as", path="green.lookdevpt.json")
    saved = json.loads((folder / "green.lookdevpt.json").read_text())
    assert saved["materials"][0]["baseColor"] == [0, 1, 0, 1]
    return change


async def edit_everything(call, folder):
    await call("save_image", path="picture.png", settleFrames=1)
    await call("render_reference", spp=2, path="reference.exr")
    await call("load_reference", path="picture.png")
    assert "set_view" in (await call("describe_tool"))["tools"]
    await call("export_scene", path="exported.glb")
    checkpoint = (await call("create_checkpoint", label="start"))["checkpointId"]
    edits = {
        "set_environment": {"path": "reference.exr"},
        "set_lighting": {"environmentRotation": 1},
        "add_light": {"name": "Extra", "type": "sphere", "position": [0, 3, 0]},
        "set_light": {"light": "Extra", "intensity": 20},
        "remove_light": {"light": "Extra"},
        "set_instance": {"instance": 0, "translation": [0, 0.1, 0]},
        "add_model": {"path": "exported.glb"},
        "add_shape": {"shape": "cone"},
        "create_material": {"name": "Felt", "roughness": 1},
        "assign_material": {"objects": ["Cone"], "material": "Felt"},
        "duplicate_objects": {"objects": ["Cone"]},
        "group_objects": {"objects": ["Cone", "Cone 2"], "name": "Cones"},
        "set_object": {"object": "Cones", "translation": [0, 1, 0]},
        "move_objects": {"objects": ["Cones"], "angle": 1},
        "drop_to_ground": {"objects": ["Cones"]},
        "ungroup_objects": {"objects": ["Cones"]},
        "delete_objects": {"objects": ["exported"]},
        "set_studio": {"studio": "white"},
        "set_ground": {"mode": "floor"},
        "set_background": {"color": [0.5, 0.5, 0.5]},
        "render": {"path": "shot.png", "spp": 1, "denoise": False},
        "cancel_render": {},
        "set_animation": {"animation": ""},
        "set_scene_variant": {"variant": ""},
        "set_camera": {"yaw": 0.25, "historyMode": "reset"},
        "save_camera": {"name": "Mine"},
        "look_at": {"target": [0, 0, 0]},
        "fit_camera_to_scene": {"padding": 1.5},
        "reset_camera_view": {},
        "use_camera": {"camera": "Mine"},
        "delete_camera": {"camera": "Mine"},
        "set_camera_speed": {"baseMoveSpeed": 2, "fastMoveSpeed": 5},
        "set_material_texture": {
            "index": 0,
            "slot": "emissive",
            "path": "picture.png",
            "sampler": "nearestClamp",
        },
        "save_material_variant": {"index": 0, "variant": "Lit"},
        "save_material_preset": {"index": 0, "preset": "Lit", "path": "lit.json"},
        "reset_material": {"index": 0},
        "apply_material_variant": {"index": 0, "variantName": "Lit"},
        "delete_material_variant": {"index": 0, "variantIndex": 0},
        "apply_material_preset": {"index": 0, "preset": "Gold"},
        "set_material_view": {"selectedMaterial": 1, "focusMode": "dim"},
        "set_color_management": {"toneMapper": "aces", "gamma": 2.2},
        "meter_exposure": {},
        "set_path_tracing": {"mode": "restir_di"},
        "set_quality": {"qualityProfile": "sharp_preview"},
        "set_restir": {"spatialRadius": 8},
        "set_denoise": {"backend": "dlss_rr", "resetHistory": True},
        "set_rtao": {"samples": 2},
        "set_view": {"debugView": 0},
        "set_display_resolution": {"width": 32, "height": 24},
        "set_settings": {"view": {"exposure": 1}},
        "validate_action": {"method": "set_camera", "params": {"yaw": 2}},
        "run_actions": {
            "actions": [{"method": "set_camera", "params": {"roll": 0.125}}]
        },
        "reset_accumulation": {},
        "reset_denoise_history": {},
        "reset_reservoirs": {},
    }
    for tool, arguments in edits.items():
        await call(tool, **arguments)
    state = await call("get_state")
    assert (
        state["camera"]["yaw"] == 0.25
        and state["camera"]["roll"] == 0.125
        and state["view"]["exposure"] == 1
    )
    assert (
        state["restir"]["effective"] == "restir_di"
        and state["denoise"]["activeBackend"] == "neural"
        and not state["denoise"]["fallbackReason"]
        and not state["denoise"]["dlss"]["active"]
        and "DLSS" in state["denoise"]["dlss"]["fallbackReason"]
    )
    assert (await call("get_stats"))["resolution"]["width"] == 32
    assert (await call("get_checkpoint", checkpointId=checkpoint))["label"] == "start"
    await call("restore_checkpoint", checkpointId=checkpoint)
    await call("reload_scene")
    await call("save_project")
    await call("set_scene", path="")
    saved = json.loads((folder / "green.lookdevpt.json").read_text())
    (folder / "aside.json").write_text(json.dumps(saved | {"recoveredFrom": ""}))
    await call("recover_project", path="aside.json")
    await call("load_project", path="green.lookdevpt.json")
    refusal = await call(
        "set_scene", fails=True, path=str(folder.parent / "elsewhere.gltf")
    )
    assert refusal["code"] == "forbidden"
    return checkpoint


async def run_jobs(call, folder):
    assert (
        len(
            (
                await call(
                    "capture_debug_pack", views=[1, "world_normal"], settleFrames=1
                )
            )["captures"]
        )
        == 2
    )
    review = (await call("start_review", preset="lighting", settleFrames=1))["reviewId"]
    assert len((await call.finish("get_review", reviewId=review))["captures"]) == 8
    await call("cancel_review", reviewId=review)
    key = {"frame": 0, "position": [0, 1, -4], "yaw": 0, "pitch": 0}
    (folder / "path.json").write_text(json.dumps({"keyframes": [key]}))
    run = (await call("start_benchmark", cameraPath="path.json", frames=2, warmup=1))[
        "benchmarkId"
    ]
    await call.finish("get_benchmark", benchmarkId=run)
    await call("cancel_benchmark", benchmarkId=run)


async def exercise(transport, mode, folder):
    async with Client(transport, mode=mode) as client:
        tools = (await client.list_tools()).tools
        for tool in tools:
            jsonschema.Draft202012Validator.check_schema(tool.input_schema)
        call = Agent(client, tools)
        change = await judge_a_change(call, folder)
        checkpoint = await edit_everything(call, folder)
        await run_jobs(call, folder)
        uris = [
            str(resource.uri) for resource in (await client.list_resources()).resources
        ]
        paths = [
            "materials/0",
            "materials/0/textures",
            "reviews/1",
            "benchmarks/1",
            "benchmarks/1/summary.json",
        ]
        uris += [
            "lookdevpt://" + path
            for path in [*paths, "captures/1.png", "checkpoints/" + checkpoint]
        ]
        for uri in [*uris, change["resource"], change["heatmapUri"]]:
            assert (await client.read_resource(uri)).contents
        assert len((await client.list_resource_templates()).resource_templates) == 9
        for prompt in (await client.list_prompts()).prompts:
            assert (await client.get_prompt(prompt.name)).messages
        await call("delete_checkpoint", checkpointId=checkpoint)
        for tool in call.schemas.keys() - call.called:
            assert tool.startswith(("list_", "get_")), tool
            await call(tool)
        if mode != "legacy":
            async with client.listen(
                resource_subscriptions=["lookdevpt://project"]
            ) as changes:
                await call("set_camera", yaw=1)
                assert (
                    await asyncio.wait_for(anext(changes), 30)
                ).uri == "lookdevpt://project"
        print(
            f"{client.protocol_version}: called all {len(call.called)} tools, and read {len(uris) + 2} resources"
        )


async def make_a_shot(transport, mode, folder):
    """Stages, lights, finishes and saves, with only the tools and parameters that are listed by default."""
    async with Client(transport, mode=mode) as client:
        listing = await client.list_tools()
        schemas = {tool.name: tool.input_schema for tool in listing.tools}
        read = [client.instructions, listing.model_dump_json(exclude_none=True)]
        progress = []

        async def note(done, total, _message):
            progress.append(done / total)

        steps = [
            ("set_scene", {"path": "exported.glb", "studio": "white"}),
            ("list_objects", {}),
            ("list_materials", {}),
            ("add_model", {"path": "exported.glb", "name": "Twin"}),
            ("set_object", {"object": "Twin", "scale": [0.5, 0.5, 0.5]}),
            ("set_material", {"index": 0, "baseColor": [0.5, 0, 0], "clearcoat": 1}),
            ("set_ground", {"mode": "shadow_catcher", "reflection": 0.2}),
            ("add_light", {"type": "rectangle", "temperature": 3200}),
            ("set_camera", {"focalLength": 85, "fStop": 8}),
            ("fit_camera_to_scene", {}),
            ("capture_viewport", {"settleFrames": 1}),
            ("render", {"path": "turn.webp", "spp": 2, "spin": 3}),
            ("save_project_as", {"path": "shot.lookdevpt.json"}),
        ]
        for tool, arguments in steps:
            assert arguments.keys() <= schemas[tool]["properties"].keys(), tool
            jsonschema.validate(arguments, schemas[tool])
            result = await client.call_tool(tool, arguments, progress_callback=note)
            assert not result.is_error, result.structured_content
            read += [tool, json.dumps(arguments), result.content[0].text]
        size = sum(map(len, read))
        assert len(steps) <= CALL_BUDGET and size <= BYTE_BUDGET
        assert len(progress) >= 2 and max(progress) <= 1
        assert (folder / "turn.webp").read_bytes().count(b"ANMF") >= 3
        saved = json.loads((folder / "shot.lookdevpt.json").read_text())
        assert saved["studioPreset"] == "white"
        print(f"and made a shot in {len(steps)} calls and {size} bytes")


async def over_stdio(work, command, mode, folder):
    server = StdioServerParameters(command=command[0], args=command[1:], cwd=folder)
    await work(server, mode, folder)


async def over_http(work, command, mode, folder):
    command = [*command, "--mcp-port", "0", "--mcp-access", "allow_mutations"]
    server = await asyncio.create_subprocess_exec(
        *command, cwd=folder, stderr=subprocess.PIPE
    )
    try:
        endpoint = (await server.stderr.readline()).decode().split()[-1]
        token = (await server.stderr.readline()).decode().split()[-1].strip('"')
        headers = {"Authorization": "Bearer " + token}
        async with httpx2.AsyncClient(
            headers=headers, timeout=60, trust_env=False
        ) as http:
            await work(streamable_http_client(endpoint, http_client=http), mode, folder)
    finally:
        server.terminate()
    assert await server.wait() == 0


def main():
    command = [str(Path(sys.argv[1]).resolve()), *OPTIONS]
    for transport in (over_stdio, over_http):
        for mode in ("legacy", "auto"):
            with tempfile.TemporaryDirectory() as folder:
                print(transport.__name__, end=" ")
                all_tools = [*command, "--mcp-tools", "all"]
                asyncio.run(transport(exercise, all_tools, mode, Path(folder)))
                asyncio.run(transport(make_a_shot, command, mode, Path(folder)))


if __name__ == "__main__":
    main()
