// haltline-guard has no dependency, so it repeats the API's shapes. `tsc` fails here when the two drift apart.
import type { Decision, Report } from "@/lib/contracts/calls";
import type { Delegate, StartTask, TaskGrant, ToolView } from "@/lib/contracts/tasks";
import type { ReasonCode } from "@/lib/contracts/words";
import type * as Guard from "@/lib/guard/src/wire";

type Fits<Given extends Wanted, Wanted> = Given;
type Sent<Body> = { [Key in keyof Body]: Body[Key] extends readonly string[] | undefined ? string[] : Body[Key] };

export type Agreement = [
  Fits<Decision, Guard.Decision>,
  Fits<keyof Decision, keyof Guard.Decision>,
  Fits<Guard.ReasonCode, ReasonCode>,
  Fits<TaskGrant, Guard.TaskGrant>,
  Fits<ToolView, Guard.Tool>,
  Fits<keyof ToolView, keyof Guard.Tool>,
  Fits<Guard.Report, Report>,
  Fits<Sent<Guard.StartTask>, StartTask>,
  Fits<keyof Guard.StartTask, keyof StartTask>,
  Fits<keyof StartTask, keyof Guard.StartTask>,
  Fits<Sent<Guard.Delegate>, Delegate>,
  Fits<keyof Guard.Delegate, keyof Delegate>,
  Fits<keyof Delegate, keyof Guard.Delegate>,
];
