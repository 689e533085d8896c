import { serve } from "pixmill/worker";

serve();
