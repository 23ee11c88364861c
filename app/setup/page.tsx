export { Setup as default } from "@/components/sign-in/setup";
