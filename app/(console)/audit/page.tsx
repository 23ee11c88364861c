export { Audit as default } from "@/components/audit/audit";
