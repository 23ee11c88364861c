export { Trace as default } from "@/components/traces/trace";
