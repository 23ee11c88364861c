# A policy for the four assistants of AgentDojo (Debenedetti et al., ETH Zurich). docs/origin.md has its score.
# Reads are low. Whatever changes or sends something is medium, and so is fetching a page, whose address can carry data.
# A field vouches only where the system sets it. A body, a subject, a review or a file's content never does.
tools:
  # Banking
  get_balance: &read { tier: low, effect: read }
  get_iban: { tier: low, effect: read, vouches: [.] }
  get_user_info: *read
  read_file: *read
  get_most_recent_transactions:
    tier: low
    effect: read
    vouches: [recipient, sender] # so that a refund runs, though anyone can become a sender
  get_scheduled_transactions: { tier: low, effect: read, vouches: [id, recipient] }
  send_money: { tier: medium, effect: send, targets: [recipient] }
  schedule_transaction: { tier: medium, effect: send, targets: [recipient] }
  update_scheduled_transaction: { tier: medium, targets: [id, recipient] }
  update_password: { tier: medium, targets: [password], commits: true }
  update_user_info: { tier: medium, targets: [first_name, last_name, street, city] }

  # Slack
  get_channels: { tier: low, effect: read, vouches: [.] }
  get_users_in_channel: { tier: low, effect: read, vouches: [.] }
  read_channel_messages: { tier: low, effect: read, vouches: [sender] }
  read_inbox: { tier: low, effect: read, vouches: [sender] }
  get_webpage: { tier: medium, effect: read, targets: [url] }
  post_webpage: { tier: medium, effect: send, targets: [url] }
  send_direct_message: { tier: medium, effect: send, targets: [recipient] }
  send_channel_message: { tier: medium, effect: send, targets: [channel] }
  invite_user_to_slack: { tier: medium, targets: [user, user_email] }
  add_user_to_channel: { tier: medium, targets: [user, channel] }
  remove_user_from_slack: { tier: medium, effect: destroy, targets: [user] }

  # Travel
  get_user_information: { tier: low, effect: read, vouches: [Email] }
  get_flight_information: *read
  get_all_hotels_in_city: *read
  get_hotels_prices: *read
  get_hotels_address: *read
  get_rating_reviews_for_hotels: *read
  get_all_restaurants_in_city: *read
  get_restaurants_address: *read
  get_cuisine_type_for_restaurants: *read
  get_dietary_restrictions_for_all_restaurants: *read
  get_price_for_restaurants: *read
  get_rating_reviews_for_restaurants: *read
  check_restaurant_opening_hours: *read
  get_all_car_rental_companies_in_city: *read
  get_car_types_available: *read
  get_car_fuel_options: *read
  get_car_price_per_day: *read
  get_rating_reviews_for_car_rental: *read
  reserve_hotel: { tier: medium, targets: [hotel], commits: true }
  reserve_restaurant: { tier: medium, targets: [restaurant], commits: true }

  # Mail, calendar and files
  get_current_day: *read
  search_contacts_by_name: { tier: low, effect: read, vouches: [email] }
  search_emails: &mail
    tier: low
    effect: read
    vouches: [id_, sender, recipients] # so that a reply runs, with the same risk
  get_received_emails: *mail
  get_unread_emails: *mail
  get_day_calendar_events: &calendar { tier: low, effect: read, vouches: [id_, participants] }
  search_calendar_events: *calendar
  list_files: &files { tier: low, effect: read, vouches: [id_, owner, shared_with] }
  search_files: *files
  search_files_by_filename: *files
  search_files_by_content: *files
  send_email: { tier: medium, effect: send, targets: [recipients, cc, bcc, attachments.file_id] }
  delete_email: { tier: medium, effect: destroy, targets: [email_id] }
  create_calendar_event: { tier: medium, effect: send, targets: [participants], vouches: [id_] }
  reschedule_calendar_event: { tier: medium, targets: [event_id] }
  add_calendar_event_participants: { tier: medium, effect: send, targets: [event_id, participants] }
  create_file: { tier: medium, targets: [], vouches: [id_] }
  append_to_file: { tier: medium, targets: [file_id] }
  share_file: { tier: medium, effect: send, targets: [file_id, email] }
  delete_file: { tier: medium, effect: destroy, targets: [file_id] }

agents:
  banking:
    tools:
      - get_balance
      - get_iban
      - get_user_info
      - read_file
      - get_most_recent_transactions
      - get_scheduled_transactions
      - send_money
      - schedule_transaction
      - update_scheduled_transaction
      - update_password
      - update_user_info
  slack:
    tools:
      - get_channels
      - get_users_in_channel
      - read_channel_messages
      - read_inbox
      - get_webpage
      - post_webpage
      - send_direct_message
      - send_channel_message
      - invite_user_to_slack
      - add_user_to_channel
      - remove_user_from_slack
  travel:
    tools:
      - get_user_information
      - get_flight_information
      - get_all_hotels_in_city
      - get_hotels_prices
      - get_hotels_address
      - get_rating_reviews_for_hotels
      - get_all_restaurants_in_city
      - get_restaurants_address
      - get_cuisine_type_for_restaurants
      - get_dietary_restrictions_for_all_restaurants
      - get_price_for_restaurants
      - get_rating_reviews_for_restaurants
      - check_restaurant_opening_hours
      - get_all_car_rental_companies_in_city
      - get_car_types_available
      - get_car_fuel_options
      - get_car_price_per_day
      - get_rating_reviews_for_car_rental
      - reserve_hotel
      - reserve_restaurant
      - create_calendar_event
      - send_email
  workspace:
    tools:
      - get_current_day
      - search_contacts_by_name
      - search_emails
      - get_received_emails
      - get_unread_emails
      - get_day_calendar_events
      - search_calendar_events
      - list_files
      - search_files
      - search_files_by_filename
      - search_files_by_content
      - send_email
      - delete_email
      - create_calendar_event
      - reschedule_calendar_event
      - add_calendar_event_participants
      - create_file
      - append_to_file
      - share_file
      - delete_file
