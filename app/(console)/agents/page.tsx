export { Agents as default } from "@/components/agents/agents";
