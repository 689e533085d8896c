// Everything exported here is a kernel that TypeScript can call.
export { heapStart } from "./memory";
export * from "./rows";
