export { type ErrorCode, PixmillError } from "./errors/pixmill-error.ts";
