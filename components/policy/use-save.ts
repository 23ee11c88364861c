import { useMutation, type UseMutationResult, useQueryClient } from "@tanstack/react-query";
import { refreshTopic } from "@/components/api/refresh";
import { request } from "@/components/api/request";
import { type Draft, draftOf, storedDraft } from "./draft";

export function useSave(): UseMutationResult<{ version: number }, Error, Draft> {
  const client = useQueryClient();
  return useMutation({
    mutationFn: ({ source, base }: Draft) =>
      request<{ version: number }>("/v1/policy", {
        method: "PUT",
        headers: { "content-type": "application/yaml", "if-match": `"${base.version}"` },
        body: source,
      }),
    async onSettled(saved, _error, { source }) {
      await refreshTopic(client, "policy");
      // What was typed while the save was on its way becomes a draft of the new version.
      const typed = storedDraft.get();
      if (saved && typed) storedDraft.set(draftOf({ version: saved.version, source }, typed.source));
    },
  });
}
