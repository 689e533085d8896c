import { test } from "vitest";
import { storageContract } from "../../src/flow/storage/contract.ts";
import { indexedDbStorage } from "../../src/flow/storage/indexeddb.ts";

test.each(Object.entries(storageContract(indexedDbStorage)))("IndexedDB %s", (_, run) => run());
