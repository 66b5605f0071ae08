use std::f32::consts::FRAC_1_SQRT_2;

use base64::{Engine, engine::general_purpose::STANDARD};
use bevy_npc_senses_nav::{import::*, *};
use glam::{Vec3, vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde_json::{Value, json};

use crate::stage::*;

const OBJ: &str = "# an L-shaped floor\nmtllib absent.mtl\nv 8 0 0\nv 8 0 2\nv 2 0 2\nv 2 0 8\nv 0 0 8\nv 0 0 0\nf 1/1/1 2//1 3 4 -2 -1\n";
const MAP: &str = "type octile\nheight 3\nwidth 4\nmap\n.@..\n.@T.\n....\n";

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<Shape>, ImportError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    std::fs::write(folder.path().join("the data.bin"), triangle_bytes()).unwrap();
    read_level(&folder.path().join(name))
}

fn bake(shapes: Vec<Shape>) -> NavMesh {
    shapes.into_iter().fold(Stage::default(), Stage::with_shape).bake()
}

fn triangle_bytes() -> Vec<u8> {
    let positions = [0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0].map(f32::to_le_bytes);
    [positions.as_flattened(), &[0, 1, 2, 0]].concat()
}

/// A triangle, turned a quarter round inside a parent that is doubled and moved.
fn gltf(uri: Option<&str>) -> Value {
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [
            {"children": [1], "matrix": [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 10, 1, 0, 1]},
            {"mesh": 0, "rotation": [0, FRAC_1_SQRT_2, 0, FRAC_1_SQRT_2], "translation": [1, 0, 0]},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
            {"bufferView": 0, "byteOffset": 36, "componentType": 5121, "count": 3, "type": "SCALAR"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 40}],
        "buffers": [{"byteLength": 40, "uri": uri}],
    })
}

fn embedded_gltf() -> Value {
    gltf(Some(&format!(
        "data:application/octet-stream;base64,{}",
        STANDARD.encode(triangle_bytes())
    )))
}

fn glb() -> Vec<u8> {
    let chunk =
        |kind: &[u8], body: &[u8]| [&(body.len() as u32).to_le_bytes(), kind, body].concat();
    let body =
        [chunk(b"JSON", gltf(None).to_string().as_bytes()), chunk(b"BIN\0", &triangle_bytes())]
            .concat();
    [b"glTF\x02\0\0\0".as_slice(), &(body.len() as u32 + 12).to_le_bytes(), &body].concat()
}

#[test]
fn a_concave_obj_face_keeps_its_notch() {
    let mesh = bake(read("level.OBJ", OBJ).unwrap());
    assert!(mesh.locate(vec3(3.5, 0.0, 3.5), 0.5, 1.0).is_none());
    assert!(path(&mesh, vec3(7.0, 0.0, 1.0), vec3(1.0, 0.0, 7.0), &open).complete);
}

#[test]
fn a_grid_map_has_columns_along_x_and_rows_along_z() {
    let mesh = bake(read("level.map", MAP).unwrap());
    let round = path(&mesh, vec3(0.5, 0.0, 0.5), vec3(2.5, 0.0, 0.5), &open);
    assert!(
        round.complete && round.points().any(|point| point.x > 3.2 && point.z > 2.2),
        "{round:?}"
    );
}

#[test]
fn a_trenchbroom_map_is_told_what_the_extension_means_here() {
    for text in ["// Game: Quake\n// Format: Valve\n{\n", "{\n\"classname\" \"worldspawn\"\n}\n"] {
        let message = read("level.map", text).unwrap_err().to_string();
        assert!(message.contains("Moving AI grid") && message.contains("TrenchBroom"), "{message}");
    }
}

#[test]
fn gltf_nodes_place_their_meshes_wherever_the_data_is_kept() {
    let external = gltf(Some("the%20data.bin")).to_string();
    for shapes in [
        read("a.gltf", embedded_gltf().to_string()),
        read("a.gltf", external),
        read("a.glb", glb()),
    ] {
        let expected = [vec3(12.0, 1.0, 0.0), vec3(14.0, 1.0, 0.0), vec3(12.0, 1.0, -2.0)];
        let shape = &shapes.unwrap()[0];
        assert_eq!(shape.triangles(), [[0, 1, 2]]);
        assert!(
            shape.vertices().iter().zip(expected).all(|(a, b)| a.distance(b) < 1e-4),
            "{shape:?}"
        );
    }
}

#[test]
fn what_holds_no_geometry_makes_no_difference_to_a_gltf() {
    let edits: [fn(&mut Value); 4] = [
        |level| level["scenes"] = json!([{"nodes": [0]}, {"name": "empty"}]),
        |level| level["nodes"][1]["extras"] = json!({"a": [1, {"b": null}]}),
        |level| level["animations"] = json!([{"channels": [{"target": {"path": "pointer"}}]}]),
        |level| {
            let primitives = level["meshes"][0]["primitives"].as_array_mut().unwrap();
            primitives.push(json!({"attributes": {"NORMAL": 0}}));
        },
    ];
    for edit in edits {
        let mut level = embedded_gltf();
        edit(&mut level);
        assert_eq!(
            read("a.gltf", level.to_string()).unwrap(),
            read("a.gltf", embedded_gltf().to_string()).unwrap()
        );
    }
}

#[test]
fn a_skinned_mesh_is_not_placed_by_its_node() {
    let mut level = embedded_gltf();
    level["nodes"][1]["skin"] = json!(0);
    level["skins"] = json!([{"joints": [0]}]);
    let shapes = read("a.gltf", level.to_string()).unwrap();
    assert_eq!(shapes[0].vertices(), [Vec3::ZERO, Vec3::Z, Vec3::X]);
}

#[test]
fn gpu_instances_are_refused_rather_than_lost() {
    let mut level = embedded_gltf();
    level["nodes"][1]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}});
    let error = read("a.gltf", level.to_string()).unwrap_err();
    assert!(error.cause.contains("node 1 uses EXT_mesh_gpu_instancing"), "{error}");
}

#[test]
fn a_sparse_accessor_overrides_single_vertices() {
    let mut level = embedded_gltf();
    let (indices, values) = (
        json!({"bufferView": 0, "byteOffset": 38, "componentType": 5121}),
        json!({"bufferView": 0}),
    );
    level["accessors"][0]["sparse"] = json!({"count": 1, "indices": indices, "values": values});
    let shapes = read("a.gltf", level.to_string()).unwrap();
    assert_eq!(shapes[0].vertices()[2], Vec3::new(12.0, 1.0, 0.0));
}

#[test]
fn text_reads_the_same_however_an_editor_saved_it() {
    for (name, text) in [
        ("a.obj", OBJ.to_owned()),
        ("a.map", MAP.to_owned()),
        ("a.gltf", format!("{:#}", embedded_gltf())),
    ] {
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let spellings = [
            format!("\u{feff}{text}"),
            text.replace('\n', " \r\n\r\n"),
            text.replace('\n', "\r"),
            text.replace(' ', "\t"),
        ];
        for bytes in spellings.map(String::into_bytes).into_iter().chain([utf16]) {
            assert_eq!(read(name, bytes).unwrap(), read(name, &text).unwrap());
        }
    }
}

#[test]
fn stray_bytes_in_a_comment_and_marks_where_files_were_joined_are_passed_over() {
    for start in [b"# caf\xe9\n".as_slice(), "# first\n\u{feff}".as_bytes()] {
        let bytes = [start, OBJ.as_bytes()].concat();
        assert_eq!(read("a.obj", bytes).unwrap(), read("a.obj", OBJ).unwrap());
    }
}

#[test]
fn utf16_without_a_byte_order_mark_is_refused_by_name() {
    for (name, text) in [("a.obj", OBJ), ("a.map", MAP), ("a.gltf", &embedded_gltf().to_string())] {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let error =
                read(name, Vec::from_iter(text.encode_utf16().flat_map(order))).unwrap_err();
            assert!(error.cause.contains("UTF-16 without a byte order mark"), "{error}");
        }
    }
}

#[test]
fn errors_name_the_file_the_line_and_the_cause() {
    let edited = |pointer: &str, value: Value| {
        let mut level = embedded_gltf();
        *level.pointer_mut(pointer).unwrap() = value;
        level.to_string()
    };
    for (name, text, message) in [
        (
            "a.obj",
            OBJ.replace("v 2 0 2", "v 2,5 0 2"),
            "a.obj:5: `2,5` is not a finite number; write decimals with a point",
        ),
        ("a.obj", OBJ.replace("v 2 0 2", "v nan 0 2"), "a.obj:5: `nan` is not a finite"),
        ("a.obj", OBJ.replace("-1", "7"), "a.obj:9: a face uses vertex 7, but the file has 6"),
        ("a.obj", OBJ.replace("v 8", "v 80000"), "a.obj: a shape reaches 80000 m"),
        ("a.obj", String::new(), "a.obj: it holds no triangles"),
        ("a.map", MAP.replace(".@T.", ".@T"), "a.map:6: a row of 3 cells, but the width is 4"),
        (
            "a.map",
            MAP.replace("height 3", "height 99999"),
            "a.map:2: `99999` is not a size from 1 to 2048",
        ),
        ("a.map", MAP.replace("....\n", ""), "a.map: it ends after 2 of its 3 rows"),
        ("a.gltf", "{\n\"nodes\": 1}".into(), "a.gltf:2: not valid glTF"),
        (
            "a.gltf",
            edited("/nodes/0/children", json!([0])),
            "node 0 has two parents, or is its own ancestor",
        ),
        (
            "a.gltf",
            edited("/accessors/0/count", json!(4)),
            "mesh 0: accessor 0: it runs past the end",
        ),
        (
            "a.gltf",
            edited("/buffers/0/uri", json!("gone.bin")),
            "buffer 0: `gone.bin` cannot be read",
        ),
        (
            "a.gltf",
            edited("/buffers/0/uri", json!("/level.bin")),
            "must be a path relative to the level",
        ),
        ("a.fbx", String::new(), "a.fbx: not a level mesh"),
    ] {
        let error = read(name, text).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_file_past_the_size_limit_is_refused_unread() {
    let file = tempfile::Builder::new().suffix(".obj").tempfile().unwrap();
    file.as_file().set_len(MAX_FILE_BYTES + 1).unwrap();
    assert_eq!(read_level(file.path()).unwrap_err().cause, "is too large: the limit is 256 MiB");
}

#[test]
fn damaged_files_are_read_or_refused_but_never_panic() {
    const WORDS: [&str; 8] =
        ["0", "-1", "4294967295", "18446744073709551615", "1e39", "null", "\n", "\\\n"];
    let mut random = Pcg32::seed_from_u64(7);
    for (name, sample) in [
        ("a.obj", OBJ.into()),
        ("a.map", MAP.into()),
        ("a.gltf", embedded_gltf().to_string().into()),
        ("a.glb", glb()),
    ] {
        let rounds = 200 * seeds(3);
        let mut refused = 0;
        for _ in 0..rounds {
            let mut bytes: Vec<u8> = Vec::clone(&sample);
            for _ in 0..random.random_range(1..3) {
                let at = random.random_range(0..bytes.len());
                let digit = (at..bytes.len()).find(|&i| bytes[i].is_ascii_digit()).unwrap_or(at);
                match random.random_range(0..8) {
                    0 => bytes[at] = random.random(),
                    1 => bytes.truncate(at + 2),
                    2 => bytes.insert(at, bytes[digit]),
                    3..6 => bytes[digit] = random.random_range(b'0'..=b'9'),
                    _ => {
                        drop(bytes.splice(
                            digit..=digit,
                            WORDS[random.random_range(0..WORDS.len())].bytes(),
                        ))
                    }
                }
            }
            refused += u64::from(read(name, bytes).is_err());
        }
        assert!(0 < refused && refused < rounds, "{name}: {refused} refused");
    }
}
