export { deadLeaves } from "./support/drawings.js";
