// Rewrites the shipped kernels so that each access first looks itself up in the maps, and traps if it is not allowed.
import binaryen from "assemblyscript/binaryen";
import { REACHED, READABLE, WRITABLE } from "./layout.js";

const ACCESS = /^(?<type>[ifv](?<bits>\d+))\.(?<verb>load|store)(?<part>\d*)(?:x(?<lanes>\d))?(?<suffix>\w*)/;
const LOCALS = ["i32", "i64", "f32", "f64", "v128"].map((type) => `(local $held_${type} ${type})`).join(" ");

/** Checks the address that is on top of the stack, and leaves it there. */
const check = (map, offset, bytes) => `
  local.tee $address
  (local.set $first (i32.add (local.get $address) (i32.const ${offset})))
  (i32.load offset=${map} align=1 (i32.shr_u (local.get $first) (i32.const 3)))
  (i32.shr_u (i32.and (local.get $first) (i32.const 7)))
  (i32.ne (i32.and (i32.const ${2 ** bytes - 1})) (i32.const ${2 ** bytes - 1}))
  if unreachable end`;

/** Forbidden stretches are longer than its step. */
const rangeCheck = (name, map) => `
  (func ${name} (param $at i32) (param $left i32) (local $address i32) (local $first i32)
    (if (i32.eqz (local.get $left)) (then return))
    (i32.add (local.get $at) (i32.sub (local.get $left) (i32.const 1))) ${check(map, 0, 1)} drop
    loop $next
      local.get $at ${check(map, 0, 1)}
      (local.set $at (i32.add (i32.const 128)))
      (br_if $next (i32.gt_s (local.tee $left (i32.sub (local.get $left) (i32.const 128))) (i32.const 0)))
    end)`;

const BULK = `${rangeCheck("$mayRead", READABLE)} ${rangeCheck("$mayWrite", WRITABLE)}
  (func $checked.memory.copy (param $to i32) (param $from i32) (param $length i32)
    (call $mayRead (local.get $from) (local.get $length))
    (call $mayWrite (local.get $to) (local.get $length))
    (memory.copy (local.get $to) (local.get $from) (local.get $length)))
  (func $checked.memory.fill (param $to i32) (param $value i32) (param $length i32)
    (call $mayWrite (local.get $to) (local.get $length))
    (memory.fill (local.get $to) (local.get $value) (local.get $length)))`;

function checked(instruction) {
  if (/^memory\.(copy|fill)/.test(instruction)) return `call $checked.${instruction}`;
  const { type, bits, verb, part, lanes = 1, suffix } = ACCESS.exec(instruction)?.groups ?? {};
  if (!verb) return;
  const offset = /offset=(\d+)/.exec(instruction)?.[1] ?? 0;
  const guard = check(verb === "load" ? READABLE : WRITABLE, offset, ((part || bits) * lanes) / 8);
  const hasValue = verb === "store" || suffix === "_lane";
  return hasValue
    ? `local.set $held_${type} ${guard} local.get $held_${type} ${instruction}`
    : `${guard} ${instruction}`;
}

/** Gives the checked module, and for each access the name of the function that it is in. */
export function instrument(wasm) {
  const { SIMD128, BulkMemory, BulkMemoryOpt, SignExt, NontrappingFPToInt, MutableGlobals } = binaryen.Features;
  const features = SIMD128 | BulkMemory | BulkMemoryOpt | SignExt | NontrappingFPToInt | MutableGlobals;
  const original = binaryen.readBinary(wasm);
  original.setFeatures(features);
  const sites = [];
  let name;
  // Stack form has one instruction on each line.
  const lines = original.emitStackIR().trim().split("\n").slice(0, -1);
  const rewritten = lines.map((line) => {
    if (line.startsWith(" (func ")) {
      name = line.split(" ")[2].slice(1);
      return `${line} (local $address i32) (local $first i32) ${LOCALS}`;
    }
    const access = checked(line.trim());
    return access ? `(i32.store8 (i32.const ${REACHED + sites.push(name) - 1}) (i32.const 1)) ${access}` : line;
  });
  const module = binaryen.parseText(`${rewritten.join("\n")} ${BULK})`);
  module.setFeatures(features);
  binaryen.setDebugInfo(true);
  return { wasm: module.emitBinary(), sites };
}
