export { People as default } from "@/components/people/people";
