import { avif } from "../../src/plugins/avif.ts";
import { heic } from "../../src/plugins/heic.ts";
import { jxl } from "../../src/plugins/jxl.ts";
import { testAdapters } from "./adapter-contract.ts";

testAdapters({ avif, heic, jxl });
