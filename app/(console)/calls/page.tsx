export { Calls as default } from "@/components/traces/calls";
