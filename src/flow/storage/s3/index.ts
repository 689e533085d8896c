export { s3Blobs } from "./blobs.ts";
export { type ListOptions, type RequestOptions, type S3Bucket, s3Bucket, type UploadOptions } from "./bucket.ts";
export { S3Error, type S3Object } from "./replies.ts";
export type { S3Credentials, S3Options } from "./settings.ts";
