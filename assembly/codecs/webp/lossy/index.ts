export * from "./decode/decoder";
export { vp8CreatePlanes, vp8SetPlanes } from "./planes";
