export { Versions as default } from "@/components/policy/versions";
