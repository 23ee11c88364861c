export { Alerts as default } from "@/components/alerts/alerts";
