import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { memoryStorage } from "../../src/flow/index.ts";
import { storageContract } from "../../src/flow/storage/contract.ts";
import { S3Error, s3Blobs, s3Bucket } from "../../src/flow/storage/s3/index.ts";
import { readPage } from "../../src/flow/storage/s3/replies.ts";
import { settle } from "../../src/flow/storage/s3/settings.ts";
import { collect } from "../support/async.ts";
import { startProxy, startS3, weed } from "../support/s3.ts";

const KEYS = [
  "a b.jpg",
  "a+b.jpg",
  "a%20b.jpg",
  "a&b=c;d.jpg",
  "it's (1)*!~.jpg",
  "why?#.jpg",
  '<b>"x".jpg',
  " two  spaces ",
  "line\nbreak\r\u0001.jpg",
  "été/e\u0301te\u0301.jpg",
  "写真/桜 + 😀.jpg",
  "写真/фото/صورة.jpg",
];

const keysOf = async (listing) => (await collect(listing)).map(({ key }) => key);

describe.skipIf(!weed)("on a real server", () => {
  let s3 = null;
  beforeAll(async () => {
    s3 = await startS3("pictures");
  });
  afterAll(() => s3?.close());

  const newFolder = () => `s3://pictures/${crypto.randomUUID()} +é`;

  async function filled(keys) {
    const folder = newFolder();
    const bucket = s3Bucket(folder, s3.options);
    await Promise.all(keys.map((key) => bucket.put(key, new Blob([key]))));
    return { folder, bucket };
  }

  /** The folder behind a proxy whose first requests meet these faults. */
  async function troubled(folder, faults, options?) {
    const requests = [];
    const proxy = await startProxy(s3, (request) => faults[requests.push(request) - 1]);
    onTestFinished(proxy.close);
    return { bucket: s3Bucket(folder, { ...proxy.options, ...options }), requests };
  }

  test("any key is stored, listed and read back as it is", async () => {
    const { bucket } = await filled(KEYS);
    const objects = await collect(bucket.list());
    expect(objects.map(({ key }) => key).sort()).toEqual(KEYS.toSorted());
    for (const { key, size, modifiedAt } of objects) {
      const file = await bucket.get(key);
      expect([file.name, await file.text(), file.size]).toEqual([key, key, size]);
      expect(Math.abs(modifiedAt - Date.now())).toBeLessThan(600_000);
    }
  });

  test("any key can end a page or be a checkpoint", async () => {
    const { bucket } = await filled(KEYS);
    const keys = await keysOf(bucket.list());
    expect(await keysOf(bucket.list({ pageSize: 1 }))).toEqual(keys);
    for (const [i, after] of keys.entries()) {
      expect(await keysOf(bucket.list({ after, pageSize: 5 }))).toEqual(keys.slice(i + 1));
    }
  });

  test("a listing can be narrowed, and leaves out folders", async () => {
    const { bucket } = await filled(["a b/1.jpg", "a b/2.txt", "a b/3.JPG", "a+b/4.jpg"]);
    await bucket.put("a b/empty/", new Blob([]));
    expect(await keysOf(bucket.list({ prefix: "a b/" }))).toEqual(["a b/1.jpg", "a b/2.txt", "a b/3.JPG"]);
    expect(await keysOf(bucket.list({ match: /\.jpg$/gi }))).toEqual(["a b/1.jpg", "a b/3.JPG", "a+b/4.jpg"]);
  });

  test("a page is asked for only when it is needed", async () => {
    const { bucket, requests } = await troubled((await filled(KEYS)).folder, []);
    const listing = bucket.list({ pageSize: 2 });
    const asked = [requests.length];
    for (let i = 0; i < 3; i++) asked.push(await listing.next().then(() => requests.length));
    expect(asked).toEqual([0, 1, 1, 2]);
  });

  test("an object keeps its type", async () => {
    const { bucket } = await filled([]);
    await bucket.put("a", new Uint8Array(3), { type: "image/webp", headers: { "cache-control": "max-age=60" } });
    await bucket.put("b", new Blob(["b"], { type: "image/png" }));
    expect([(await bucket.get("a")).type, (await bucket.get("b")).type]).toEqual(["image/webp", "image/png"]);
  });

  test.each([429, 500, 503, "reset"])("every request is tried again after %s", async (fault) => {
    const { bucket, requests } = await troubled(newFolder(), [fault, null, fault, null, fault, null, fault]);
    await bucket.put("a", new Blob(["bytes"]).stream());
    expect(await (await bucket.get("a")).text()).toBe("bytes");
    expect(await keysOf(bucket.list())).toEqual(["a"]);
    await bucket.delete("a");
    expect(await keysOf(bucket.list())).toEqual([]);
    expect(requests).toHaveLength(9);
  });

  test("a reply that is cut short, is not a listing, or never comes is asked for again", async () => {
    const { folder } = await filled(["some bytes"]);
    const { bucket } = await troubled(folder, ["cut", "hang", null, "cut", 200], { timeout: 1000 });
    expect(await (await bucket.get("some bytes")).text()).toBe("some bytes");
    expect(await keysOf(bucket.list())).toEqual(["some bytes"]);
  });

  test("the last failure is thrown when the tries run out", async () => {
    const { bucket, requests } = await troubled("pictures", [500, 500, 503], { attempts: 3 });
    await expect(bucket.get("a")).rejects.toThrow('GET "s3://pictures/a" got 503');
    expect(requests).toHaveLength(3);
  });

  test("an abort ends a request with its reason", async () => {
    const { bucket, requests } = await troubled("pictures", [503, "hang"]);
    const controller = new AbortController();
    const outcome = bucket.get("a", { signal: controller.signal }).catch((reason) => reason);
    await vi.waitUntil(() => requests.length === 2, { timeout: 60_000 });
    controller.abort("enough");
    expect(await outcome).toBe("enough");
  });

  test("a wrong secret is refused at once, and new credentials are taken up", async () => {
    let secretAccessKey = "wrong";
    const credentials = async () => ({ ...s3.options.credentials, secretAccessKey });
    const { bucket, requests } = await troubled(newFolder(), [], { credentials });
    const error = await bucket.put("a", new Blob([])).catch((error) => error);
    expect(error).toBeInstanceOf(S3Error);
    expect([error.status, error.code, requests.length]).toEqual([403, "SignatureDoesNotMatch", 1]);
    secretAccessKey = s3.options.credentials.secretAccessKey;
    await bucket.put("a", new Blob([]));
  });

  test("what is wrong with one object is a PixmillError", async () => {
    const bucket = s3Bucket((await filled(["four"])).folder, { ...s3.options, maxBytes: 3 });
    await expect(bucket.get("four")).rejects.toMatchObject({ name: "PixmillError", code: "too-large" });
    for (const key of ["absent", "", "x/../four", "./four", "é".repeat(600), "\ud800"]) {
      await expect(bucket.get(key)).rejects.toMatchObject({ name: "PixmillError", code: "invalid-option" });
    }
  });

  test("a bucket that is not there is not taken for an empty one", async () => {
    await expect(s3Blobs("absent", s3.options).read("one")).rejects.toMatchObject({ code: "NoSuchBucket" });
    await expect(keysOf(s3Bucket("absent", s3.options).list())).rejects.toMatchObject({ code: "NoSuchBucket" });
  });

  test("blobs keep the contract", async () => {
    const open = (name) => ({ ...memoryStorage(), blobs: s3Blobs(`pictures/${name}`, s3.options) });
    await storageContract(open)["keeps blobs, if it brings them"]();
  });

  test("other objects in the folder are not taken for blobs", async () => {
    const blobs = s3Blobs((await filled(["readme", "photo.jpg", "inner/one.blob"])).folder, s3.options);
    await blobs.write("two", new Blob([]));
    expect((await collect(blobs.list())).map(({ id }) => id)).toEqual(["two"]);
  });
});

describe("settings", () => {
  const credentials = { accessKeyId: "a", secretAccessKey: "b" };
  beforeAll(() => {
    for (const name of ["ENDPOINT_URL_S3", "ENDPOINT_URL", "ACCESS_KEY_ID"]) vi.stubEnv(`AWS_${name}`, "");
    return () => void vi.unstubAllEnvs();
  });

  test.each([
    ["s3://b", {}, "https://b.s3.eu-west-1.amazonaws.com/", ""],
    ["b.c/x y/", {}, "https://s3.eu-west-1.amazonaws.com/b.c/", "x y/"],
    ["s3://b/", { endpoint: "https://example.com/s3/" }, "https://example.com/s3/b/", ""],
    ["b/x/y", { endpoint: "https://example.com", pathStyle: false }, "https://b.example.com/", "x/y/"],
  ])("%s with %j is at %s", (location, options, base, folder) => {
    expect(settle(location, { credentials, region: "eu-west-1", ...options })).toMatchObject({ base, folder });
  });

  test.each([
    ["https://example.com/b", { credentials }, "endpoint"],
    ["b", { credentials, endpoint: "example.com:9000" }, "http: or https:"],
    ["b", { credentials, region: "example.com/" }, "region"],
    ["b", {}, "AWS_ACCESS_KEY_ID"],
  ])("%s with %j is refused", (location, options, message) => {
    expect(() => settle(location, options)).toThrow(message);
  });
});

test("keys in a page are unescaped only if the server escaped them", () => {
  const keyIn = (head) =>
    readPage(`<ListBucketResult>${head}<Contents><Key>a+b%2B</Key></Contents></ListBucketResult>`).objects[0].key;
  expect([keyIn("<EncodingType>url</EncodingType>"), keyIn("")]).toEqual(["a b+", "a+b%2B"]);
  expect(() => keyIn("<IsTruncated>true</IsTruncated>")).toThrow("continuation token");
});
