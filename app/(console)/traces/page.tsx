export { Tasks as default } from "@/components/traces/tasks";
