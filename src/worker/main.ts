// The script of the pool's own workers.
import { startService } from "./service.ts";

startService();
