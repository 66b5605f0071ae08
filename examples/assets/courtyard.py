"""Builds courtyard.glb, the level of the `blender_level` example: blender -b -P courtyard.py

It writes each object's components as Skein's add-on does, so it runs without the add-on.
Z is up, and a character faces along its +Y.
"""

import math
from pathlib import Path

import bpy

PATHS = {
    "Door": "navigation::door",
    "Guard": "guard",
    "Outfit": "authoring",
    "PatrolRoute": "routine::route",
    "PatrolStop": "routine::route",
    "PostAt": "routine::route",
}


def place(name, at, parent=None, data=None, turn=0, into=None, **components):
    thing = bpy.data.objects.new(name, data)
    (into or (parent.users_collection[0] if parent else bpy.context.scene.collection)).objects.link(thing)
    thing.parent, thing.location, thing.rotation_euler.z = parent, at, math.radians(turn)
    if components:
        thing["skein"] = [{f"bevy_npc_senses::{PATHS[kind]}::{kind}": value} for kind, value in components.items()]
    return thing


def box(name, at, size, paint, parent=None):
    corners = [[sign * side / 2 for sign, side in zip((x, y, z), size)] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(corners, [], [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
    mesh.materials.append(paint)
    return place(name, at, parent, mesh)


def material(name, *color):
    made = bpy.data.materials.new(name)
    made.use_nodes = True
    made.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = (*color, 1)
    return made


bpy.ops.wm.read_factory_settings(use_empty=True)
grass, stone, wood = material("Grass", 0.1, 0.16, 0.08), material("Stone", 0.35, 0.33, 0.3), material("Wood", 0.3, 0.12, 0.04)

# A wall across the yard, with a locked gate whose origin is on its hinge.
box("Ground", (0, 0, -0.25), (20, 14, 0.5), grass)
box("Wall.West", (-5.5, 0, 1.1), (9, 0.3, 2.2), stone)
box("Wall.East", (5.5, 0, 1.1), (9, 0.3, 2.2), stone)
gate = place("Gate", (-1, 0, 0), Door={"state": "Locked", "key": "gate"})
box("Leaf", (1, 0, 1), (2, 0.1, 2), wood, gate)

# The warden has the key, and his round leads through the gate.
place("Warden", (0, -5, 0), Guard={"def": "guard"}, Outfit={"keys": "gate"}, PatrolRoute={"Named": "Round"})
beat = place("Round", (0, 0, 0))
place("Round.1", (0, -5, 0), beat)
place("Round.2", (0, 5, 0), beat, turn=90, PatrolStop={"wait": 2.0, "faces": True})
place("Porter", (-3, 3, 0), Guard={"def": "guard"}, PostAt={"Named": "Lodge"})
place("Lodge", (-6, 5, 0), turn=180)

# A prefab with a patrol of its own, placed twice. The second is a mirror image.
prefab = bpy.data.collections.new("Store")
store = place("Store", (0, 0, 0), into=prefab)
box("Crate", (0, 0, 0.5), (1, 1, 1), wood, store)
place("Storeman", (-1.5, -1.5, 0), store, Guard={"def": "guard"}, PatrolRoute={"Named": "Aisle"})
aisle = place("Aisle", (0, 0, 0), store)
for number, corner in enumerate([(-1.5, -1.5, 0), (2.5, -1.5, 0), (2.5, 1.5, 0), (-1.5, 1.5, 0)], 1):
    place(f"Aisle.{number}", corner, aisle)
for name, side in (("Store.East", 1), ("Store.West", -1)):
    copy = place(name, (5 * side, -3.5, 0))
    copy.instance_type, copy.instance_collection, copy.scale.x = "COLLECTION", prefab, side

sun = bpy.data.lights.new("Sun", "SUN")
sun.energy = 12
place("Sun", (0, 0, 10), data=sun, turn=30).rotation_euler.x = math.radians(40)
lens = bpy.data.cameras.new("Camera")
lens.lens = 32
place("Camera", (0, -17, 13), data=lens).rotation_euler.x = math.radians(51)

out = Path(__file__).with_suffix(".glb")
bpy.ops.export_scene.gltf(filepath=str(out), export_extras=True, export_cameras=True, export_lights=True)
