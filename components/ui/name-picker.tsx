import { type ReactNode, useState } from "react";
import { Inline } from "@/components/text/literal";
import { Checkbox } from "./form";

interface Props {
  legend: string;
  names: string[];
  chosen: string[];
  onChange: (chosen: string[]) => void;
}

export function NamePicker({ legend, names, chosen, onChange }: Props): ReactNode {
  const [filter, setFilter] = useState("");
  if (names.length === 0) return null;
  const shown = names.filter((name) => name.toLowerCase().includes(filter.trim().toLowerCase()));
  const isChosen = new Set(chosen);
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1 font-medium">
        {legend}{" "}
        <span className="font-normal text-muted">
          ({chosen.length} of {names.length})
        </span>
      </legend>
      {names.length > 8 && (
        <input
          type="search"
          aria-label="Filter by name"
          placeholder="Filter by name"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
          onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
          className="control mb-1"
        />
      )}
      <div className="max-h-56 overflow-y-auto rounded-md border px-2.5 py-1">
        {shown.map((name) => (
          <Checkbox
            key={name}
            checked={isChosen.has(name)}
            onChange={(event) =>
              onChange(event.target.checked ? [...chosen, name] : chosen.filter((other) => other !== name))
            }
          >
            <code>
              <Inline text={name} />
            </code>
          </Checkbox>
        ))}
        {shown.length === 0 && <p className="py-1 text-muted">No name matches.</p>}
      </div>
    </fieldset>
  );
}
