import { boolean, callback, integer, options, rule, text } from "../../../errors/rules.ts";
import { DEFAULT_LIMITS } from "../../../image/limits.ts";
import { server } from "../../../runtime/environment.ts";
import { LONGEST_TIMER } from "../../../scheduler/retry.ts";
import { refuse } from "../../refusal.ts";

export interface S3Credentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

export interface S3Options {
  /** The server, without the bucket. By default `AWS_ENDPOINT_URL_S3`, `AWS_ENDPOINT_URL`, or else Amazon's. */
  endpoint?: string | URL;
  /** By default `AWS_REGION`, `AWS_DEFAULT_REGION`, or else us-east-1. */
  region?: string;
  /** A function is asked before each request, as the AWS SDK's providers expect. By default the `AWS_*` variables. */
  credentials?: S3Credentials | (() => S3Credentials | Promise<S3Credentials>);
  /** Whether the bucket is named in the path or in the host. In the path by default, except at Amazon. */
  pathStyle?: boolean;
  /** Tries of each request, counting the first. */
  attempts?: number;
  /** Milliseconds for each try. */
  timeout?: number;
  /** The largest object that is downloaded. */
  maxBytes?: number;
}

export interface Settings extends Required<Pick<S3Options, "region" | "attempts" | "timeout" | "maxBytes">> {
  bucket: string;
  /** Empty, or ending in a slash. */
  folder: string;
  /** The bucket's URL, ending in a slash. */
  base: string;
  credentials(): S3Credentials | Promise<S3Credentials>;
}

const regionName = rule<string>("a region such as eu-west-1", (name) => /^[\w-]+$/.test(text(name, "The region")));

function endpointUrl(value: unknown, name: string): URL {
  const url = URL.canParse(String(value)) ? new URL(String(value)) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  // The value is not shown, since it may hold a password.
  refuse(`${name} must be an http: or https: URL with no password in it, such as https://s3.example.com.`);
}

function checkCredentials(value: unknown): S3Credentials {
  const { accessKeyId, secretAccessKey, sessionToken } = Object(value);
  if ([accessKeyId, secretAccessKey].every((part) => part && typeof part === "string")) {
    return { accessKeyId, secretAccessKey, sessionToken };
  }
  refuse("S3 needs credentials: { accessKeyId, secretAccessKey }, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.");
}

const s3Options = options<S3Options>({
  endpoint: endpointUrl,
  region: regionName,
  credentials: (value, name) => (typeof value === "function" ? callback(value, name) : checkCredentials(value)),
  pathStyle: boolean,
  attempts: integer(1),
  timeout: integer(1, LONGEST_TIMER),
  maxBytes: integer(0),
});

/** Read only when needed, since Deno asks leave for each. An empty one counts as unset. */
const variable = (name: string) => server?.env[`AWS_${name}`] || undefined;

function baseOf(bucket: string, region: string, { endpoint, pathStyle }: S3Options): string {
  const own = endpoint ?? variable("ENDPOINT_URL_S3") ?? variable("ENDPOINT_URL");
  const amazon = `https://s3.${region}.amazonaws.com${region.startsWith("cn-") ? ".cn" : ""}`;
  const { protocol, host, pathname } = endpointUrl(own ?? amazon, "The endpoint");
  const path = pathname.replace(/\/$/, "");
  // Amazon's certificate covers one label, so not a bucket with a dot in its name.
  const inPath = pathStyle ?? (own !== undefined || !/^[a-z0-9-]+$/.test(bucket));
  return inPath ? `${protocol}//${host}${path}/${bucket}/` : `${protocol}//${bucket}.${host}${path}/`;
}

/** `location` is `bucket` or `bucket/folder`, with or without `s3://`. As in the AWS command, nothing in it is escaped. */
export function settle(location: string, given: S3Options | undefined): Settings {
  const [, bucket, folder = ""] = /^(?:s3:\/\/)?(\w[\w.-]*)(?:\/(.*?)\/?)?$/s.exec(text(location, "The bucket")) ?? [];
  if (!bucket) refuse("The bucket must be written s3://name or s3://name/folder. Give a server's URL as endpoint.");
  const checked = s3Options(given, "The bucket's options");
  const {
    region = regionName(variable("REGION") ?? variable("DEFAULT_REGION") ?? "us-east-1", "AWS_REGION"),
    credentials = checkCredentials({
      accessKeyId: variable("ACCESS_KEY_ID"),
      secretAccessKey: variable("SECRET_ACCESS_KEY"),
      sessionToken: variable("SESSION_TOKEN"),
    }),
    attempts = 10,
    timeout = 300_000,
    maxBytes = DEFAULT_LIMITS.inputBytes,
  } = checked;
  return {
    bucket,
    folder: folder && `${folder}/`,
    base: baseOf(bucket, region, checked),
    region,
    credentials:
      typeof credentials === "function" ? async () => checkCredentials(await credentials()) : () => credentials,
    attempts,
    timeout,
    maxBytes,
  };
}
