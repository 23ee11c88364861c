export type SharingEntry = never;
