export { Reasons as default } from "@/components/reasons/reasons";
