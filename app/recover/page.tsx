export { Recover as default } from "@/components/sign-in/recover";
