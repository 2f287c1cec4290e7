<?xml version="1.0" encoding="utf-8"?>
<resources xmlns:tools="http://schemas.android.com/tools">
    <string name="app_name">Dermscreen</string>
    <string name="app_name_build_check" tools:ignore="UnusedResources">Dermscreen build check (cannot screen)</string>
    <string name="research_only">Decision support for research. Not a medical device.</string>
    <string name="synthetic_title">Synthetic model</string>
    <string name="synthetic_body">Trained on generated pictures. Its results say nothing about real skin.</string>

    <string name="back">Back</string>
    <string name="cancel">Cancel</string>
    <string name="delete">Delete</string>
    <string name="close">Close</string>
    <string name="save">Save</string>

    <string name="tab_start">Screen</string>
    <string name="tab_history">Cases</string>
    <string name="tab_clinic">Clinic</string>
    <string name="tab_model">Model</string>

    <string name="start_title">Screen a skin lesion</string>
    <string name="start_privacy">Works offline. Photos stay on this phone unless you share or export them.</string>
    <string name="take_photo">Take a photo</string>
    <string name="pick_photo">Choose a photo</string>
    <string name="name_clinic">Name this phone’s clinic</string>
    <string name="screening_as">New cases go under %1$s.</string>
    <string name="tips_title">For a usable photo</string>
    <string name="tip_dermatoscope">Use a dermatoscope, with a clean lens and its light on.</string>
    <string name="tip_centre">Centre one lesion, with a little skin around it.</string>
    <string name="tip_focus">Hold still until the detail is sharp.</string>
    <string name="camera_refused_title">The camera is not allowed</string>
    <string name="camera_refused_body">You can still choose a photo, or allow the camera in this app’s settings.</string>
    <string name="open_settings">Open settings</string>

    <string name="camera_title">Take a photo</string>
    <string name="camera_hint">Centre the lesion. Tap it to focus, and pinch to zoom.</string>
    <string name="focus_seeking">Focusing…</string>
    <string name="focus_sharp">In focus. Tap again if you move the phone.</string>
    <string name="focus_failed">Could not focus there. Tap the lesion’s edge, or move back a little.</string>
    <string name="torch">Torch</string>
    <string name="viewfinder">Camera viewfinder</string>
    <string name="capture">Capture</string>

    <string name="framing_title">Frame the lesion</string>
    <string name="new_case">New case</string>
    <string name="adding_to">Adding to case %1$s</string>
    <string name="framing_hint">Check that the frame holds the whole lesion. It may have black corners.</string>
    <string name="framing_hint_by_hand">Frame the whole lesion and some skin around it. Leave out any black surround.</string>
    <string name="framing_picture">The photo, with a frame around the part to screen</string>
    <string name="frame_size">Frame size</string>
    <string name="frame_left">Move the frame left</string>
    <string name="frame_right">Move the frame right</string>
    <string name="frame_up">Move the frame up</string>
    <string name="frame_down">Move the frame down</string>
    <string name="screen_lesion">Screen this lesion</string>

    <string name="busy_model">Checking the model…</string>
    <string name="busy_capture">Hold still…</string>
    <string name="busy_photo">Opening the photo…</string>
    <string name="busy_screening">Screening on this phone…</string>
    <string name="busy_export">Exporting the cases…</string>
    <string name="busy_storage">One moment…</string>

    <string name="result_title">Result</string>
    <string name="no_concern_title">No concern found</string>
    <string name="no_concern_advice">A screening can miss a cancer. Refer anyway if the lesion grows, changes, bleeds or itches, or if you or the patient are worried.</string>
    <string name="specialist_title">See a specialist</string>
    <string name="specialist_malignant_advice">This looks like a skin cancer. Only a specialist can confirm it.</string>
    <string name="specialist_precancerous_advice">This looks like a lesion that can turn into cancer, or is an early one.</string>
    <string name="specialist_unknown_advice">The model does not know how serious this kind of lesion is.</string>
    <string name="uncertain_title">Uncertain: a specialist must look</string>
    <string name="uncertain_advice">Cancer is not ruled out, whichever class seems most likely.</string>
    <string name="uncertain_malignant_advice">The model is unsure, but the most likely class is a skin cancer.</string>
    <string name="retake_title">Retake the photo</string>
    <string name="retake_caption">Nothing is ruled out yet. If you cannot get a usable photo, refer the patient.</string>
    <string name="no_usable_photo_advice">The photo and both retakes could not be judged, so nothing is ruled out.</string>
    <string name="refer">Refer the patient. %1$s</string>
    <string name="refer_urgently">Refer the patient urgently. %1$s</string>
    <string name="urgent">Urgent</string>

    <string name="case_code">Case %1$s</string>
    <string name="code_caption">Write this code on any biopsy request and its result.</string>
    <string name="details_title">Patient and body site</string>
    <string name="patient">Patient reference</string>
    <string name="patient_is">Patient: %1$s</string>
    <string name="patient_caption">Optional. Use your clinic’s own number, not a name. It goes into exports, but not into referral summaries.</string>
    <string name="body_site">Body site</string>
    <string name="body_site_is">Body site: %1$s</string>
    <string name="site_scalp">Scalp</string>
    <string name="site_face">Face</string>
    <string name="site_ear">Ear</string>
    <string name="site_neck">Neck</string>
    <string name="site_chest">Chest</string>
    <string name="site_abdomen">Abdomen</string>
    <string name="site_back">Back</string>
    <string name="site_upper_extremity">Arm or shoulder</string>
    <string name="site_hand">Hand</string>
    <string name="site_lower_extremity">Leg or hip</string>
    <string name="site_foot">Foot</string>
    <string name="site_genital">Genital area</string>

    <string name="photos_caption">The most serious usable photo decides for the lesion.</string>
    <string name="photo_chip">Photo %1$d: %2$s</string>
    <string name="photo_benign">looks benign</string>
    <string name="photo_serious">looks serious</string>
    <string name="photo_uncertain">uncertain</string>
    <string name="photo_unusable">not usable</string>
    <string name="photo_lost">This picture could not be kept or read. Its result still counts.</string>
    <string name="take_another">Take another photo</string>
    <string name="pick_another">Choose another photo</string>
    <string name="another_caption">Add photos of this same lesion only. A further photo never undoes a referral.</string>

    <string name="reasons_title">Why</string>
    <string name="unusable_title">Why this photo is not usable</string>
    <string name="reason_high_entropy">The model cannot choose between classes.</string>
    <string name="reason_serious_not_ruled_out">A serious class cannot be ruled out.</string>
    <string name="reason_unfamiliar_picture">The picture is unlike those the model learned from.</string>
    <string name="reason_not_dermoscopy">This does not look like skin seen through a dermatoscope. Attach one, and hold it against the skin.</string>
    <string name="reason_blur">The photo is blurred. Hold still, and tap the lesion to focus.</string>
    <string name="reason_under_exposure">The photo is too dark. Turn the dermatoscope’s light on or up.</string>
    <string name="reason_over_exposure">The photo is too bright. Dim the light, and avoid glare.</string>
    <string name="reason_blank">No lesion is in view. Centre it under the lens.</string>
    <string name="reason_haze">The photo is hazy. Wipe the lens and the skin.</string>
    <string name="reason_wrong_colour">The colours are wrong. Turn off any filter or effect.</string>
    <string name="reason_obstructed">Something covers the view. Move it out of the way.</string>
    <string name="reason_artefacts">The photo is grainy or compressed. Use the camera’s own photo, not a copy from a message.</string>
    <string name="reason_lesion_cut_off">The lesion is cut off. Centre it, so that the frame holds all of it.</string>
    <string name="reason_non_finite">The model could not compute an answer for this photo.</string>
    <string name="reason_too_small">The framed part has too few pixels. Use a larger frame, or the camera’s full-size photo.</string>

    <string name="result_picture">The screened photo</string>
    <string name="outline_picture">An outline of the lesion</string>
    <string name="outline_switch">Show outline</string>
    <string name="outline_caption">The line shows what the model took for the lesion. Do not use it as a margin for surgery.</string>
    <string name="heatmap_picture">A heatmap of the areas that counted most</string>
    <string name="heatmap_switch">Show heatmap</string>
    <string name="heatmap_caption">The glow shows what counted most for the most likely class.</string>

    <string name="classes_title">Likely classes</string>
    <string name="risk_benign">Benign</string>
    <string name="risk_precancerous">Precancerous</string>
    <string name="risk_malignant">Malignant</string>
    <string name="risk_unknown">Risk unknown</string>
    <string name="not_ruled_out">%1$s · not ruled out</string>
    <string name="percent">%1$d%%</string>
    <string name="percent_under_one" formatted="false">&lt;1%</string>
    <string name="percent_over_ninety_nine" formatted="false">&gt;99%</string>
    <string name="screened_with">Screened %1$s with model %2$s</string>

    <string name="share_referral">Share a referral summary</string>
    <string name="share_caption">Sends the code, clinic, body site, result and most serious photo, without location or camera details, through an app you choose.</string>
    <string name="delete_case">Delete this case</string>
    <string name="delete_case_question">Delete this case?</string>
    <string name="delete_history">Delete all cases</string>
    <string name="delete_history_question">Delete all cases?</string>
    <string name="delete_warning">This cannot be undone. A case that was never exported will not reach your programme. Photos in your gallery, and anything you have shared or exported, are not deleted.</string>

    <string name="referral_subject">Skin lesion referral: case %1$s</string>
    <string name="referral_synthetic">SYNTHETIC MODEL, trained on generated pictures. This result says nothing about real skin.</string>
    <string name="referral_class">%1$s: %2$s (%3$s)</string>
    <string name="referral_clinic">Clinic: %1$s</string>
    <plurals name="referral_photos">
        <item quantity="one">%1$d photo was screened.</item>
        <item quantity="other">%1$d photos were screened. The photo and details here are of the most serious.</item>
    </plurals>

    <string name="history_title">Cases</string>
    <string name="history_privacy">Cases are kept on this phone only, and left out of backups. An export holds them all, with their photos, and is not encrypted.</string>
    <string name="history_empty_title">No cases yet</string>
    <string name="history_empty_body">Each lesion is kept here with its photos, on this phone only, until you delete it.</string>
    <string name="find_case">Find a code or patient</string>
    <string name="none_found">No case has that code or patient reference. Try a part of it.</string>
    <string name="export_cases">Export cases</string>
    <string name="name_clinic_to_export">Name the clinic to export</string>
    <string name="exported_title">Exported</string>
    <string name="exported_in_part_title">Exported in part</string>
    <plurals name="left_out_cases">
        <item quantity="one">%1$d case could not be read, and was left out. Deleting all cases would lose it for good, so tell your programme first.</item>
        <item quantity="other">%1$d cases could not be read, and were left out. Deleting all cases would lose them for good, so tell your programme first.</item>
    </plurals>
    <plurals name="exported_cases">
        <item quantity="one">%1$d case is in the file, and stays on this phone too. Give the file to your programme only.</item>
        <item quantity="other">%1$d cases are in the file, and stay on this phone too. Give the file to your programme only.</item>
    </plurals>

    <string name="clinic_title">Clinic</string>
    <string name="clinic_name">Clinic name</string>
    <string name="clinic_name_caption">Spell it the same on all of the clinic’s phones. It goes into referral summaries and exports.</string>
    <string name="health_worker">Health worker</string>
    <string name="health_worker_caption">Optional. New cases go under this name or number, so change it when someone else takes the phone.</string>

    <string name="model_title">Model</string>
    <string name="model_built_in">Built-in model</string>
    <string name="model_imported">Imported model</string>
    <string name="model_checked">Its files are intact, and it passed its self-test on this phone.</string>
    <string name="card_cell">%1$s: %2$s</string>
    <string name="model_unusable">No usable model</string>
    <string name="import_model">Import a model bundle</string>
    <string name="import_caption">Import only .dermscreen files from a source you trust.</string>
    <string name="use_built_in">Go back to the built-in model</string>
    <string name="older_title">Go back to an older model?</string>
    <string name="older_body">Older: %1$s\n\nIn use: %2$s\n\nGo back only if your programme asked you to.</string>
    <string name="older_confirm">Use the older one</string>

    <string name="problem_title">That did not work</string>
    <string name="problem_capture">The camera gave no photo. Try again, or go back and choose a photo.</string>
    <string name="problem_photo_damaged">This photo is damaged or could not be read. Nothing was screened. Take or choose another.</string>
    <string name="problem_photo_format">This kind of file cannot be screened. Choose a JPEG, PNG or WebP photo.</string>
    <string name="problem_photo_too_large">This photo is too large. Take it again at a lower resolution, such as 12 megapixels.</string>
    <string name="problem_bundle_unreadable">The model could not be read. Check that the file is on this phone, and that there is free storage.</string>
    <string name="problem_bundle_damaged">This file is damaged, or is not a model bundle. Get a fresh copy of the .dermscreen file.</string>
    <string name="problem_bundle_unsupported">This bundle is too large, or was made for another kind of phone or another version of the app. Ask for one made for this app.</string>
    <string name="problem_bundle_untrusted">This bundle was not signed by your programme, so it was not used. Ask the programme for its own bundle.</string>
    <string name="problem_self_test">This model gives wrong answers to its own test pictures on this phone, so it was not used. Ask for another bundle.</string>
    <string name="problem_runtime">The model cannot run here. Ask your programme for a bundle made for this version of the app, and check that the phone is a 64-bit one.</string>
    <string name="problem_export_too_large">This phone has more cases than one export can hold, so the file is not usable. Delete cases that you have exported before, and try again.</string>
    <string name="problem_storage">A file could not be read or saved. Check that the phone has free storage, and try again.</string>
</resources>
