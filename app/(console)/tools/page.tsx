export { Tools as default } from "@/components/tools/tools";
